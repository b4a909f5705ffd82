"""Each block's chance of being main content.

Nothing in this stage reads the words of a page's text, only its markup and its shape. So a page
scores the same in any language.
"""
