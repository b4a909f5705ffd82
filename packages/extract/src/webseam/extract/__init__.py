"""The main content of HTML pages, PDFs and feeds as Markdown."""
