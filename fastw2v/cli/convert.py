"""`fastw2v convert`: write vectors in another format."""

import argparse
import re

from fastw2v.cli import vector_options
from fastw2v.system.places import Place

_FORMATS = ["text", "binary", "glove", "native", "projector"]
_BY_SUFFIX = {
    "txt": "text",
    "vec": "text",
    "bin": "binary",
    "kv": "native",
    "safetensors": "native",
    "tsv": "projector",
}
_SUFFIX = re.compile(rf"\.({'|'.join(_BY_SUFFIX)})(\.\w+)?$", re.IGNORECASE)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags."""
    vector_options.add_arguments(parser)
    add = parser.add_argument
    add("output", help="a .txt, .vec, .bin, .kv or .tsv file, perhaps compressed; or /dev/stdout")
    add("--to", choices=_FORMATS, help="the format to write (default: as the suffix says)")
    add("--dialect", choices=["gensim", "c"], default="gensim", help="c rounds text to 6 decimals")
    add("--metadata", metavar="FILE", help="the projector's labels (default: NAME.metadata.tsv)")


def run(arguments: argparse.Namespace) -> None:
    """Read the vectors, and write them in the same order."""
    output = arguments.output
    suffix = _SUFFIX.search(output)
    form = arguments.to or (suffix and _BY_SUFFIX[suffix[1].lower()])
    if not form:
        raise ValueError(f"cannot tell a format from {output}: give --to {'|'.join(_FORMATS)}")
    metadata = arguments.metadata or f"{_SUFFIX.sub('', output)}.metadata.tsv"
    for path in [output, metadata] if form == "projector" else [output]:
        Place(path).check_writable()
    vectors = vector_options.load(arguments)
    if form == "native":
        vectors.save(output)
    elif form == "projector":
        vectors.save_projector_format(output, metadata)
    else:
        vectors.save_word2vec_format(
            output,
            binary=form == "binary",
            write_header=form != "glove",
            sort_attr="",
            dialect=arguments.dialect,
        )
