from webseam.extract._formats.dispatch import extract_any as extract_any
