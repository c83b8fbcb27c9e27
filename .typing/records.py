"""A mypy plugin that gives `Record.but` its real signature: the record's own fields, all optional."""

from collections.abc import Callable

from mypy.expandtype import expand_type_by_instance
from mypy.nodes import ARG_NAMED_OPT
from mypy.plugin import MethodSigContext, Plugin
from mypy.types import CallableType, FunctionLike, Instance, get_proper_type

RECORD = "goldseed.gold.shapes.Record"


class RecordPlugin(Plugin):
    def get_method_signature_hook(self, fullname: str) -> Callable[[MethodSigContext], FunctionLike] | None:
        return _signature_of_but if fullname.endswith(".but") else None


def _signature_of_but(context: MethodSigContext) -> FunctionLike:
    record = get_proper_type(context.type)
    if not isinstance(record, Instance) or not record.type.has_base(RECORD):
        return context.default_signature
    constructor = record.type.get_method("__init__")
    if constructor is None or not isinstance(constructor.type, CallableType):
        return context.default_signature
    fields = expand_type_by_instance(constructor.type, record)
    names, types = fields.arg_names[1:], fields.arg_types[1:]
    return context.default_signature.copy_modified(
        arg_names=names, arg_types=types, arg_kinds=[ARG_NAMED_OPT] * len(names)
    )


def plugin(version: str) -> type[Plugin]:
    return RecordPlugin
