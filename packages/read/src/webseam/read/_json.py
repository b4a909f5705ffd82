"""The converter between the reader's values and JSON."""

from base64 import b64decode, b64encode

from cattrs.gen import make_dict_unstructure_fn, override
from cattrs.preconf.json import make_converter

from ._page import WebPage

converter = make_converter(detailed_validation=False)
converter.register_unstructure_hook(bytes, lambda data: b64encode(data).decode())
converter.register_structure_hook(bytes, lambda text, _: b64decode(text))
converter.register_unstructure_hook(
    WebPage,
    make_dict_unstructure_fn(
        WebPage,
        converter,
        age=override(omit=True),
        is_stale=override(omit=True),
        signs=override(omit=True),
        images=override(omit_if_default=True),
    ),
)
