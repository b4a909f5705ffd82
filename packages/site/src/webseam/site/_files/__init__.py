"""A folder of documents as a site: listing its files, indexing them, and opening one."""
