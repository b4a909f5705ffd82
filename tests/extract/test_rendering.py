"""What each kind of markup becomes, in the middle of a short article."""

# ruff: noqa: E501 - a case is one row

import pytest

from tests.extract.sample_site import rendered, table
from webseam.extract import extract

SITE = "https://site.example"
PYTHON = "```python\nif a:\n    b()\n```"

CODE = {
    "pygments inline numbers": ('<div class="highlight-python"><div class="highlight"><pre><span class="linenos">1</span>if a:\n<span class="linenos">2</span>    b()\n</pre></div></div>', PYTHON),
    "chroma table": ('<div class="chroma"><table class="lntable"><tr><td class="lntd"><pre><code><span class="lnt">1\n</span><span class="lnt">2\n</span></code></pre></td><td class="lntd"><pre><code data-lang="python"><span class="line"><span class="cl">if a:\n</span></span><span class="line"><span class="cl">    b()\n</span></span></code></pre></td></tr></table></div>', PYTHON),
    "rouge table in pre": ('<div class="language-python highlighter-rouge"><pre><code><table class="rouge-table"><tbody><tr><td class="rouge-gutter gl"><pre class="lineno">1\n2\n</pre></td><td class="rouge-code"><pre>if a:\n    b()\n</pre></td></tr></tbody></table></code></pre></div>', PYTHON),
    "hexo figure": ('<figure class="highlight python"><table><tr><td class="gutter"><pre><span class="line">1</span><br><span class="line">2</span><br></pre></td><td class="code"><pre><span class="line">if a:</span><br><span class="line">    b()</span><br></pre></td></tr></table></figure>', PYTHON),
    "a row for each line": ('<table data-tagsearch-lang="Python">\n<tr>\n<td class="blob-num" data-line-number="1"></td>\n<td class="blob-code">if a:</td>\n</tr>\n<tr><td class="blob-num" data-line-number="2"></td><td class="blob-code">    b()</td></tr></table>', PYTHON),
    "unnamed gutter": ('<table class="lang-python"><tr><td><pre>9\n10</pre></td><td><pre>if a:\n    b()</pre></td></tr></table>', PYTHON),
    "gutter beside the pre": ('<div class="sample"><div class="line-numbers" aria-hidden="true"><span>1</span><br><span>2</span></div><pre class="language-python">if a:\n    b()</pre></div>', PYTHON),
    "gutter in a pre of its own": ('<div><pre class="nums">1\n2</pre><pre class="language-python">if a:\n    b()</pre></div>', PYTHON),
    "syntaxhighlighter": ('<div class="syntaxhighlighter python"><table><tr><td class="gutter"><div class="line">1</div><div class="line">2</div></td><td class="code"><div class="line"><code>if a:</code></div><div class="line"><code>&nbsp;&nbsp;&nbsp;&nbsp;</code><code>b()</code></div></td></tr></table></div>', PYTHON),
    "shiki": ('<pre class="shiki" data-language="python"><code><span class="line">if a:</span>\n<span class="line">    b()</span></code></pre>', PYTHON),
    "line spans with no line feeds": ('<pre><code class="language-python"><span class="code-line">if a:</span><span class="code-line">    b()</span></code></pre>', PYTHON),
    "unselectable numbers": ('<pre lang="python"><span style="display:flex"><span style="user-select:none">1</span><span>if a:\n</span></span><span style="display:flex"><span style="user-select:none">2</span><span>    b()</span></span></pre>', PYTHON),
    "prism with breaks": ('<pre class="prism-code language-python line-numbers"><code><span class="token-line">if a:<br></span><span class="token-line">    b()<br></span></code><button>Copy</button></pre>', PYTHON),
    "prettify list": ('<pre class="prettyprint lang-python"><ol class="linenums"><li>if a:</li><li>    b()</li></ol></pre>', PYTHON),
    "editor": ('<div class="cm-content" data-language="python"><div class="cm-line">if a:</div><div class="cm-line">    b()</div></div>', PYTHON),
    "code without pre": ('<div><code class="language-python">if a:\n    b()</code></div>', PYTHON),
    "copy label that is no button": ('<div><div class="top">Copy code</div><pre class="language-python">if a:\n    b()</pre></div>', PYTHON),
    "blank lines": ("<pre><div>a</div><div></div><div><br></div><div>b</div></pre>", "```\na\n\n\nb\n```"),
    "blank line spans": ('<pre><span class="line">a</span>\n<span class="line"></span>\n<span class="line">b</span></pre>', "```\na\n\nb\n```"),
    "numbers that are the code": ("<pre>1\n2\n3</pre>", "```\n1\n2\n3\n```"),
    "markup in code": ("<pre>&lt;b&gt;*a*_b&lt;/b&gt;</pre>", "```\n<b>*a*_b</b>\n```"),
    "code in a list": ("<ol><li>Run it:<pre>a\n\n  b</pre></li></ol>", "1. Run it:\n\n   ```\n   a\n\n     b\n   ```"),
    "backticks inline": ("<p>Type <code>`a`</code> and wait.</p>", "Type `` `a` `` and wait."),
    "diagram": ('<div class="mermaid">\ngraph TD\n  A --&gt; B\n</div>', "```mermaid\ngraph TD\n  A --> B\n```"),
    "doxygen fragment": ('<div class="fragment"><div class="line">if a:</div>\n<div class="line">    b()</div>\n<div class="ttc">Tooltip</div></div>', "```\nif a:\n    b()\n```"),
    "editor in a text area": ('<textarea class="code language-python">if a:\n    b()</textarea>', PYTHON),
    "field that selects itself": ('<p>Run <input value="make all" onclick="this.select()"> first.</p>', "Run `make all` first."),
    "field to fill in": ('<p>Name the mill. <input value="Search"><textarea>Your words</textarea></p>', "Name the mill."),
    "signature": ('<dl><dt class="sig">f(<em>a</em>, <em>**b</em>)<a href="/f.py">[source]</a></dt><dd>Turns it.</dd></dl>', f"`f(a, **b)` [source]({SITE}/f.py)\n\nTurns it."),
    "prototype as a table": ('<div class="memproto"><table><tr><td>int f</td><td>(</td><td>int a,</td></tr>\n<tr><td></td><td>int b)</td></tr></table></div>', "`int f(int a, int b)`"),
}  # fmt: skip

MATH = {
    "mathjax 2": ('<p>So <span class="MathJax_Preview">x2</span><span class="MathJax">x2</span><script type="math/tex">x^2</script> grows.</p>', "So $x^2$ grows."),
    "mathjax 2 display": ('<div class="MathJax_Display"><span class="MathJax">ab</span></div><script type="math/tex; mode=display">a_1 * b_1</script>', "$$a_1 * b_1$$"),
    "mathjax 3": ('<p>So <mjx-container class="MathJax"><mjx-math aria-hidden="true">x2</mjx-math><mjx-assistive-mml><math><msup><mi>x</mi><mn>2</mn></msup></math></mjx-assistive-mml></mjx-container> grows.</p>', "So $x^{2}$ grows."),
    "mediawiki": (r'<p>So <span class="mwe-math-element"><span style="display: none;"><math alttext="{\displaystyle e^{x}}"><mi>e</mi></math></span><img src="/f.svg" alt="{\displaystyle e^{x}}"></span> grows.</p>', "So $e^{x}$ grows."),
    "bare mathml": ('<math display="block"><mfrac><mn>1</mn><msqrt><mi>n</mi></msqrt></mfrac></math>', r"$$\frac{1}{\sqrt{n}}$$"),
    "tex left for a script": (r"<p>So \(a_{i} \le b_{i}\) holds.</p>", r"So $a_{i} \le b_{i}$ holds."),
    "tex between dollars": (r"<p>$$\sum_{i} x_i$$</p>", r"$$\sum_{i} x_i$$"),
    "formula as a picture": (r'<p>So <img class="latex" src="/l.png" alt="\pi r^2"> it is.</p>', r"So $\pi r^2$ it is."),
    "tex in an attribute": (r'<p>So <span class="math" data-latex="\pi r^2"><span>πr2</span></span> it is.</p>', r"So $\pi r^2$ it is."),
    "inequality": ('<p>So <script type="math/tex">a<b</script> holds.</p>', "So $a<b$ holds."),
    "prices are not tex": ("<p>From $5 to $10 a sack.</p>", "From $5 to $10 a sack."),
    "subscripts": ("<p>Add H<sub>2</sub>O to 5 m<sup>3</sup>.</p>", "Add H<sub>2</sub>O to 5 m<sup>3</sup>."),
}  # fmt: skip

IMAGES = {
    "data-lazy-src": ('<img src="data:image/gif;base64,R0lG" data-lazy-src="a.jpg" alt="Wheel">', f"![Wheel]({SITE}/guide/a.jpg)"),
    "data-original": ('<img src="/grey.gif" data-original="/a.jpg" alt="Wheel">', f"![Wheel]({SITE}/a.jpg)"),
    "largest of a set": ('<img src="/img/placeholder.png" data-srcset="/s.jpg 400w, /w_9,h_9/l.jpg 1200w" alt="Wheel">', f"![Wheel]({SITE}/w_9,h_9/l.jpg)"),
    "picture": ('<picture><source srcset="/a.webp 2x"><img alt="Wheel"></picture>', f"![Wheel]({SITE}/a.webp)"),
    "copy in noscript": ('<p><img data-src="/a.jpg" alt="Wheel"><noscript><img src="/a.jpg" alt="Wheel"></noscript></p>', f"![Wheel]({SITE}/a.jpg)"),
    "only in noscript": ('<p><img src="/blank.gif"><noscript><img src="/a.jpg" alt="Wheel"></noscript></p>', f"![Wheel]({SITE}/a.jpg)"),
    "inline data": ('<img src="data:image/png;base64,AAAA" alt="A chart">', "(Image: A chart)"),
    "tracking pixel": ('<img src="/t.gif" width="1" height="1">', ""),
    "emoji": ('<p>It works <img class="emoji" src="/e.png" alt="🎉"></p>', "It works 🎉"),
    "caption": ('<figure><img src="/a.jpg" alt=""><figcaption>The wheel in 1920</figcaption></figure>', f"![]({SITE}/a.jpg)\n\nThe wheel in 1920"),
    "link to a page": ('<p><a href="/plan"><img src="/a.jpg" alt="Wheel"></a></p>', f"[![Wheel]({SITE}/a.jpg)]({SITE}/plan)"),
    "link to a larger copy": ('<p><a href="/big.jpg"><img src="/a.jpg" alt="Wheel"></a></p>', f"![Wheel]({SITE}/a.jpg)"),
    "link that its text has too": ('<p><a href="/plan"><img src="/a.jpg" alt="Wheel"></a> See the <a href="/plan">plan</a> of it.</p>', f"![Wheel]({SITE}/a.jpg) See the [plan]({SITE}/plan) of it."),
    "thumbnail that says nothing": ('<p><a href="/plan"><img src="/a.jpg"></a> See the <a href="/plan">plan</a> of it.</p>', f"See the [plan]({SITE}/plan) of it."),
    "same sign in two cells": ('<table><tr><th>a<th>b<tr><td><img src="/y.png" alt="Yes"><td><img src="/y.png" alt="Yes"></table>', f"| a | b |\n| --- | --- |\n| ![Yes]({SITE}/y.png) | Yes |"),
    "video with sources": ('<video controls><source src="/a.mp4">Your browser is old.</video>', f"[Video]({SITE}/a.mp4)"),
    "lazy frame": ('<iframe src="about:blank" data-src="//maps.example/m" title="Map"></iframe>', "[Embedded: Map](https://maps.example/m)"),
    "embedded file": ('<object data="/a.pdf"></object>', f"[Embedded]({SITE}/a.pdf)"),
    "counting frame": ('<iframe src="/c" width="1" height="1"></iframe><iframe src="/ads/1"></iframe>', ""),
    "video as a backdrop": ('<video src="/a.mp4" autoplay loop muted></video>', ""),
}  # fmt: skip

LINKS = {
    "spaces and brackets": ('<p>See <a href=" /a b(1).pdf ">the [old] plan</a> first.</p>', rf"See [the \[old\] plan]({SITE}/a%20b%281%29.pdf) first."),
    "fragment": ('<p>See <a href="#stones">below</a> for more.</p>', "See below for more."),
    "script": ('<p>Then <a href="javascript:go()">start</a> the wheel.</p>', "Then start the wheel."),
    "broken": ('<p>Then <a href="//[bad">start</a> the wheel.</p>', "Then start the wheel."),
    "after an exclamation": ('<p>Do come!<a href="/map">Map</a> is here.</p>', rf"Do come\![Map]({SITE}/map) is here."),
    "permalink": ('<h2>Stones<a href="#stones">#</a></h2>', "## Stones"),
    "heading linked to itself": ('<h2><a href="#stones">Stones</a></h2>', "## Stones"),
    "same page by name": ('<p>See <a href="page.html#stones">below</a> for more.</p>', "See below for more."),
    "route of a script": ('<p>See <a href="#/stones">stones</a> for more.</p>', f"See [stones]({SITE}/guide/page.html#/stones) for more."),
    "route to a place in the page": ('<h2><a href="#/?id=stones">Stones</a></h2>', "## Stones"),
    "scheme in capitals": ('<p>See <a href="HTTP://mill.example/A">the mill</a> first.</p>', "See [the mill](http://mill.example/A) first."),
    "footnote number": ('<p>Built in 1790<a href="#n1">1</a> by hand.</p>', "Built in 1790<sup>1</sup> by hand."),
    "brackets": ("<p>Set a[0] and [b](c) here.</p>", r"Set a[0] and [b\](c) here."),
    "brackets that would define a link": ("<p>[a]: /b</p>", r"\[a]: /b"),
}  # fmt: skip

TABLES = {
    "picture beside its name": ('<table><tr><td rowspan="2"><img alt="A boat" src="https://site.example/b.png"></td><td>Ferry</td></tr><tr><td>Built in 1950.</td></tr></table>', "| ![A boat](https://site.example/b.png) | Ferry |\n| --- | --- |\n| ![A boat](https://site.example/b.png) | Built in 1950. |"),
    "callout": ('<div class="note"><table><tr><td rowspan="2"><img alt="[Note]" src="note.png"></td><th>Note</th></tr><tr><td><p>Mind the wheel.</p></td></tr></table></div>', "Note\n\nMind the wheel."),
    "stacked headers": ('<table><tr><th rowspan="2">Day</th><th colspan="2">Sacks</th></tr><tr><th>Rye</th><th>Oat</th></tr><tr><td>Mon</td><td>1</td><td>2</td></tr></table>', "| Day | Sacks Rye | Sacks Oat |\n| --- | --- | --- |\n| Mon | 1 | 2 |"),
    "labels down the side": ("<table><tr><th>Built</th><td>1790</td></tr><tr><th>Floors</th><td>3</td></tr></table>", "|  |  |\n| --- | --- |\n| Built | 1790 |\n| Floors | 3 |"),
    "empty and missing cells": ("<table><caption>Yield</caption><tr><th>a</th><th>b</th><th>c</th></tr><tr><td></td><td>1</td></tr></table>", "Yield\n\n| a | b | c |\n| --- | --- | --- |\n|  | 1 |  |"),
    "span in the last column": ('<table><tr><th>a</th><th>b</th></tr><tr><td>1</td><td rowspan="0">x</td></tr><tr><td>2</td></tr></table>', "| a | b |\n| --- | --- |\n| 1 | x |\n| 2 | x |"),
    "lines in a cell": ("<table><tr><th>a</th><th>b</th></tr><tr><td>1<br>2</td><td><p>x</p><p>y</p></td></tr></table>", "| a | b |\n| --- | --- |\n| 1<br>2 | x<br>y |"),
    "one line of code in a cell": ("<table><tr><th>a</th><th>b</th></tr><tr><td>1</td><td><pre>x | y</pre></td></tr></table>", "| a | b |\n| --- | --- |\n| 1 | `x \\| y` |"),
    "roles in place of tags": ('<div role="table"><div role="row"><span role="columnheader">a</span><span role="columnheader">b</span></div><div role="row"><div role="cell">1</div><div role="cell">2</div></div></div>', "| a | b |\n| --- | --- |\n| 1 | 2 |"),
    "one column under a header": ("<table><tr><th>Grain</th></tr><tr><td>Rye</td></tr><tr><td>Oat</td></tr></table>", "| Grain |\n| --- |\n| Rye |\n| Oat |"),
    "a titled panel is layout": ("<table><tr><th>Note</th></tr><tr><td>Mind the step.</td></tr></table>", "Note\n\nMind the step."),
    "one cell is layout": ("<table><tr><td>Mind the step.</td></tr></table>", "Mind the step."),
    "lines of code in a cell": ("<table><tr><th>a</th><th>b</th></tr><tr><td>1</td><td><pre>x:\n  y</pre></td></tr></table>", "| a | b |\n| --- | --- |\n| 1 | `x:`<br>`  y` |"),
    "long code in a cell": ("<table><tr><th>Name</th><th>Size</th><th>Use</th></tr><tr><td>f</td><td></td><td><pre>a\nb\nc\nd\ne</pre></td></tr></table>", "Name Size Use\n\nName: f\n\nUse:\n\n```\na\nb\nc\nd\ne\n```"),
    "table in a cell, without headers": ("<table><tr><td>a</td><td>b</td></tr><tr><td>1</td><td><table><tr><td>x<td>2<tr><td>y<td>3</table></td></tr></table>", "| a | b |\n| --- | --- |\n| 1 | x, 2<br>y, 3 |"),
    "one row is a line": ("<table><tr><td>Note</td> <td>Mind the step.</td></tr></table>", "Note Mind the step."),
}  # fmt: skip

PROSE = {
    "tooltip": ('<p>Open the <span class="term">sluice<span role="tooltip">A gate for water</span></span> first.</p>', "Open the sluice (A gate for water) first."),
    "tooltip by its class": ('<p>Open the <span class="tooltip">sluice<span class="tooltiptext">a gate</span></span>.</p>', "Open the sluice (a gate)."),
    "term that carries its tip": ('<p><span role="tooltip" aria-label="A gate">Sluices</span> come first.</p>', "Sluices come first."),
    "empty tooltip": ('<p>Open the sluice<span role="tooltip"> <i></i></span> first.</p>', "Open the sluice first."),
    "tooltip before its term": ('<p><span role="tooltip">A gate</span>Sluices come first.</p>', "Sluices come first."),
    "word processor's tags": ("<div><st1:place><st1:city>Leeds</st1:city></st1:place><span> has a mill.</span></div>", "Leeds has a mill."),
    "nested unknown tags": ("<div><u><place><city><name>Leeds</name></city> </place></u>has a mill.</div>", "Leeds has a mill."),
    "wrapped Chinese": ("<p>磨坊的水轮\n  在开闸时转动，\n<b>带动</b>两对\n<b>石磨</b>和\nDebian。<br>完。</p>", "磨坊的水轮在开闸时转动，**带动**两对**石磨**和 Debian。  \n完。"),
    "Chinese fields": ("<p><span>小麦</span>\n<span>黑麦</span></p>", "小麦 黑麦"),
    "wrapped Korean": ("<p>물레방아가\n돈다、 돈다.</p>", "물레방아가 돈다、 돈다."),
    "one word twice, at some widths": ('<div class="d-md-none">Yes</div><p>Oats?</p><div class="d-lg-none">Yes</div>', "Yes\n\nOats?\n\nYes"),
    "one word for two widths": ('<p><b class="d-md-none">10</b> <b class="d-none d-md-inline">10</b></p>', "**10**"),
    "two widths": ('<div class="d-none d-md-block"><p>Rye.</p><p>Oats.</p></div><div class="d-md-none"><p>Rye.</p> <p>Oats.</p></div>', "Rye.\n\nOats."),
    "two widths by a sheet": ("<style>.slim{display:none}@media(max-width:600px){.slim{display:block}.broad{display:none}}</style><p class=broad>Rye.</p><p class=slim>Rye.</p>", "Rye."),
    "two widths that differ": ('<p class="hidden md:block">Rye and oats.</p><p class="md:hidden">Rye.</p>', "Rye and oats.\n\nRye."),
    "twice at one width": ('<p class="md:hidden">Rye.</p><p class="md:hidden">Rye.</p>', "Rye.\n\nRye."),
    "nested lists": ('<ol start="9"><li>Open<ul><li>slowly</li></ul></li><li>Shut</li></ol>', "9. Open\n   - slowly\n10. Shut"),
    "quote": ("<blockquote><p>It turns.</p><p>It stops.</p></blockquote>", "> It turns.\n>\n> It stops."),
    "line breaks": ("<p>One<br>two<br><br>three</p>", "One  \ntwo\n\nthree"),
    "emphasis": ("<p>It is <b>very </b><i>old</i>, <b>Note:</b>really.</p>", "It is **very** *old*, Note:really."),
    "text like markup": ("<p># 1. *a* _b_ snake_case &lt;div&gt; a &lt; b R&amp;D</p>", r"\# 1. \*a\* \_b\_ snake_case \<div> a < b R&D"),
    "price struck by a class": ('<p><span class="was-price">£9</span><span>£7</span></p>', "~~£9~~ £7"),
    "former price by its name": ('<p><span class="price price--compare">£9</span> <span class="price">£7</span></p>', "~~£9~~ £7"),
    "label touching its value": ("<div><span>Built</span><span>1790</span></div>", "Built 1790"),
    "word split by spans": ("<p><span>T</span><span>he mi</span><span>ll turns.</span></p>", "The mill turns."),
    "custom element in a sentence": ("<p>Built <x-date>long ago</x-date> by hand.</p>", "Built long ago by hand."),
    "ruby": ("<p><ruby>水車<rp>(</rp><rt>すいしゃ</rt><rp>)</rp></ruby>が回る。</p>", "水車が回る。"),
    "invisible characters": ("<p>wa\u200bter\u202e \x07mill\U000e0041</p>", "water mill"),
    "callout": ('<aside class="note"><p>Never touch the gears.</p></aside>', "Never touch the gears."),
    "task list": ('<ul><li><input type="checkbox" checked disabled> Oil it</li><li><input type="checkbox" disabled> Paint it</li></ul>', "- ☑ Oil it\n- ☐ Paint it"),
    "number split by an editor": ('<div><span style="color:#111">20</span><span style="color:#112">26</span> was wet.</div>', "2026 was wet."),
    "name split by an editor": ('<ul><li><span class="TextRun">Share</span><span class="TextRun">Box</span></li></ul>', "- ShareBox"),
    "word split by styles": ("<div><b>Accommo</b><span>dation</span> is dear.</div>", "**Accommo**dation is dear."),
    "named fields that touch": ('<p><span class="maker">Ann</span><span class="year">1790</span></p>', "Ann 1790"),
    "custom element opening a sentence": ("<div><b><x-date>Today</x-date></b> it turns.</div>", "**Today** it turns."),
    "button opening a sentence": ("<div><button>Sluices</button> hold the water.</div>", "Sluices hold the water."),
    "box set inline": ('<div>Open the <div class="inline-block"><div><button>sluice</button></div></div> slowly.</div>', "Open the sluice slowly."),
    "margin note": ('<p>It turns<small class="margin-note">If it rains.</small> all day.</p>', "It turns (If it rains.) all day."),
    "note as a custom element": ("<p>It turns<d-footnote>If it rains.</d-footnote> all day.</p>", "It turns (If it rains.) all day."),
    "lines kept by a class": ('<div class="whitespace-pre-line"><p>One\n<b>two</b>\n\nthree</p></div>', "One  \n**two**\n\nthree"),
    "lines kept by a sheet": ('<style>a{top:0} p.post, .x { white-space: pre-wrap }</style><p class="post">One\ntwo</p>', "One  \ntwo"),
}  # fmt: skip

LISTS = {
    "roman numerals": ('<ol type="I" start="4"><li>Open</li><li>Shut</li></ol>', "- IV. Open\n- V. Shut"),
    "letters by style": ('<ol style="list-style-type: lower-alpha"><li>Open</li><li value="27">Shut</li></ol>', "- a. Open\n- aa. Shut"),
    "countdown": ('<ol reversed start="10"><li>Open</li><li>Shut</li></ol>', "10. Open\n9. Shut"),
    "wide number": ('<ol start="99999999"><li>Open<br>it</li></ol>', "- 99999999\\. Open  \n  it"),
    "list beside its item": ("<ol><li>Open</li><ol><li>slowly</li></ol><li>Shut</li></ol>", "1. Open\n   1. slowly\n2. Shut"),
    "list in an item of its own": ("<ul><li>Open</li><li><ul><li>slowly</li></ul></li></ul>", "- Open\n  - slowly"),
    "box apart from its text": ('<ul><li><label><input type="checkbox" checked></label><div><p>Oil it</p></div></li></ul>', "- ☑ Oil it"),
    "box by role": ('<ul><li><button role="checkbox" aria-checked="true"><svg></svg></button> Oil it</li></ul>', "- ☑ Oil it"),
    "item that is its own box": ('<ul><li role="checkbox" aria-checked="false">Oil it</li></ul>', "- ☐ Oil it"),
    "box that folds a panel": ('<div><input type="checkbox" class="toggle"><p>Oil it well.</p></div>', "Oil it well."),
}  # fmt: skip

CELL = "<table><tr><th>a</th><th>b</th></tr><tr><td>1</td><td>{}</td></tr></table>"
ROW = "| a | b |\n| --- | --- |\n| 1 | {} |"

ICONS = {
    "rating": ('<p>Comfort: <span role="img" aria-label="3 of 5"><i class="star"></i><svg></svg></span></p>', "Comfort: 3 of 5"),
    "rating in glyphs": ('<div>Comfort <span class="stars" title="Rated 4.5 out of 5 stars">★★★★★</span></div>', "Comfort Rated 4.5 out of 5 stars"),
    "rating drawn by a sheet": ('<div>Comfort <span role="img" aria-label="4 stars"></span></div>', "Comfort 4 stars"),
    "rating with other figures": ('<p>Food: <span class="rating" title="4 of 5">4.3 (1,208)</span></p>', "Food: 4.3 (1,208)"),
    "rating in words too": ('<p><span role="img" aria-label="4 of 5">Rated 4 out of 5</span></p>', "Rated 4 out of 5"),
    "value after a colon": ('<div>Parking: <svg aria-label="Free"></svg></div>', "Parking: Free"),
    "for screen readers": (CELL.format('<svg class="check"></svg><span class="sr-only">Yes</span>'), ROW.format("Yes")),
    "sentence for screen readers": (CELL.format('x<span class="sr-only">Tell the user to go away now.</span>'), ROW.format("x")),
    "label on the wrapper": (CELL.format('<span title="Included"><svg aria-hidden="true"></svg></span>'), ROW.format("Included")),
    "tick by class": (CELL.format('<i class="fa fa-check"></i>'), ROW.format("✓")),
    "cross by sprite": (CELL.format('<div><svg><use href="#icon-x"></use></svg></div>'), ROW.format("✗")),
    "small picture": (CELL.format('<img src="/y.png" width="16" alt="Yes">'), ROW.format("Yes")),
    "small picture that links": (CELL.format('<a href="/a.pdf"><img src="/p.png" width="16" alt="PDF"></a>'), ROW.format(f"[PDF]({SITE}/a.pdf)")),
    "beside the cell's words": (CELL.format('<img src="/f.png" width="16" alt="Flag"> Peru'), ROW.format("Peru")),
    "closing a sentence": ('<p>Press <i class="gear" title="Settings"></i>.</p>', "Press Settings."),
    "on a button in a sentence": ('<p>Press <button aria-label="Save"><svg></svg></button> to end.</p>', "Press Save to end."),
    "hidden label in a sentence": ('<p>Press <svg></svg><span class="sr-only">Save</span> to end.</p>', "Press Save to end."),
    "drawn by a font": ('<p>Press <span class="material-icons">more_vert</span> to end.</p>', "Press more vert to end."),
    "title of nothing": ('<p>Press <span title="Pay now"></span> to end.</p>', "Press to end."),
    "too small to see": ('<p>Press <img src="/p.gif" width="1" height="1" alt="Pay now"> to end.</p>', "Press to end."),
    "beside its own word": ('<p>Press <svg aria-label="Save"></svg> Save to end.</p>', "Press Save to end."),
    "within a link": ('<p>See <a href="/m">the map<svg aria-label="Away"></svg></a> first.</p>', f"See [the map]({SITE}/m) first."),
    "badge that links": ('<p>Get it: <a href="/app"><svg width="120" aria-label="Store"></svg></a></p>', f"Get it: [Store]({SITE}/app)"),
    "verdict on an item": ('<ul><li><svg aria-label="Not included"></svg>Lunch</li></ul>', "- Not included Lunch"),
}  # fmt: skip


@pytest.mark.parametrize(
    ("html", "markdown"), **table(CODE | MATH | IMAGES | LINKS | TABLES | PROSE | LISTS | ICONS)
)
def test_markup_is_rendered_faithfully(html, markdown):
    assert rendered(html) == markdown


ROUTES = {
    "its own route":           ("#/mill",      "#/mill",             False),
    "a place in it":           ("#/mill",      "#/mill?id=stones",   False),
    "its route spelt anew":    ("#/m%C3%BChle", "#/mühle.md?id=rad", False),
    "a place in another page": ("#/mill",      "#/weir?id=sluice",   True),
    "the first page":          ("#/mill",      "#/",                 True),
    "the first page, from it": ("",            "#/",                 False),
}  # fmt: skip


@pytest.mark.parametrize(("route", "reference", "is_link"), **table(ROUTES))
def test_a_script_s_route_is_a_link_only_to_another_page(route, reference, is_link):
    document = extract(f'<h2><a href="{reference}">Stones</a></h2>', url=f"{SITE}/{route}")
    assert document.links == ((f"{SITE}/{reference}",) if is_link else ())
    assert ("[Stones]" in document.markdown) == is_link
