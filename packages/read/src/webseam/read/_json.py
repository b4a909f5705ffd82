"""The converter between the reader's values and JSON."""

from cattrs.gen import make_dict_unstructure_fn, override
from cattrs.preconf.json import make_converter

from ._page import WebPage

converter = make_converter(detailed_validation=False)
converter.register_unstructure_hook(
    WebPage,
    make_dict_unstructure_fn(
        WebPage, converter, age=override(omit=True), is_stale=override(omit=True)
    ),
)
