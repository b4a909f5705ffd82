"""An index and a folder, behind one face."""

from collections import defaultdict

from webseam.site._index.places import index_at


class Index:
    def __init__(self, crawler, site, file):
        self.crawler, self.site, self.file = crawler, site, file

    async def run(self, path="/", **options):
        return await self.crawler.index(self.site.url + path, **options)

    def pages(self):
        """The stored text of each page, by its address less the site's."""
        query = "SELECT url, body FROM pages JOIN sections ON page = id ORDER BY id, number"
        texts = defaultdict(str)
        with index_at(self.file, None).opened() as database:
            for url, body in database.execute(query):
                texts[url.removeprefix(self.site.url)] += f"{body} "
        return dict(texts)


class Folder(Index):
    async def run(self, path="/", **options):
        return await self.crawler.save(self.site.url + path, self.file, **options)

    def pages(self):
        texts = (file.read_text("utf-8") for file in self.file.rglob("*.md"))
        return {each.split('"')[1].removeprefix(self.site.url): each for each in texts}
