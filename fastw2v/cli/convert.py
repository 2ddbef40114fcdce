"""`fastw2v convert`: write vectors in another format."""

import argparse

from fastw2v.cli import vector_options
from fastw2v.cli.files import check_outputs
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


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags."""
    vector_options.add_arguments(parser)
    add = parser.add_argument
    add("output", help="a .txt, .vec, .bin, .kv or .tsv file, perhaps compressed; or - for text")
    add("--to", choices=_FORMATS, help="the format to write (default: as the suffix says)")
    add("--dialect", choices=["gensim", "c"], default="gensim", help="c rounds text to 6 decimals")
    add("--metadata", metavar="FILE", help="the projector's labels (default: NAME.metadata.tsv)")


def run(arguments: argparse.Namespace) -> None:
    """Read the vectors, and write them in the same order."""
    output = arguments.output
    place = Place(output)
    form = arguments.to or ("text" if place.is_standard else _BY_SUFFIX.get(place.suffix[1:]))
    if not form:
        raise ValueError(f"cannot tell a format from {place}: give --to {'|'.join(_FORMATS)}")
    metadata = (arguments.metadata or _labels_for(place)) if form == "projector" else None
    check_outputs([arguments.vectors], [output, metadata])
    vectors = vector_options.load(arguments)
    if form == "native":
        vectors.save(output)
    elif metadata:
        vectors.save_projector_format(output, metadata)
    else:
        vectors.save_word2vec_format(
            output,
            binary=form == "binary",
            write_header=form != "glove",
            sort_attr="",
            dialect=arguments.dialect,
        )


def _labels_for(output: Place) -> str:
    if output.is_stream or output.name != str(output):  # A signed URL is good for one file only.
        raise ValueError("the projector's labels need a name: give --metadata FILE")
    has_suffix = output.suffix[1:] in _BY_SUFFIX
    stem = output.name[: output.name.lower().rindex(output.suffix)] if has_suffix else output.name
    return f"{stem}.metadata.tsv"
