"""Numba's compiler, less the work that rules do not need. It takes under half the time.

Numba optimises and emits every function with all that it calls, again at each level. Here that happens once,
in the kernel. The overridden methods are not Numba's public interface: if it stops calling one, compiling is
only slower, and tests/engine/test_compiled.py fails.
"""

import gc
from functools import cache
from typing import Any

from llvmlite.binding import Linkage, parse_assembly
from numba.core import cgutils, typed_passes, types, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase
from numba.core.compiler_machinery import PassManager, register_pass
from numba.core.lowering import Lower
from numba.core.types.containers import BaseTuple
from numba.core.types.misc import unliteral

from evaleco_env.engine.notice import NOTICE


class _KernelLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        # Numba names a function after a per-process counter of record types, so the same name can mean
        # different code in two cache files. A kernel must therefore keep its rules to itself.
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        super()._optimize_final_module()


class _RuleLibrary(JITCodeLibrary):
    """Stops at LLVM code for a kernel to link."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        """Emit only the pointers to the rules' environments, which `print` needs."""
        code: Any = self._final_module  # type: ignore[has-type]
        pointers = (str(each) for each in code.global_variables if "NumbaEnv" in each.name)
        self._final_module = parse_assembly("\n".join(pointers))
        super()._finalize_final_module()
        self._final_module = code


def array_at(context: Any, builder: Any, kind: Any, data: Any) -> Any:
    """The array of the fixed shape `kind` whose entries start at `data`."""
    model = context.data_model_manager[kind]
    known = {"nitems": kind.nitems, "itemsize": kind.size, "shape": kind.shape, "strides": kind.strides}
    fields = {model.get_field_position(name): value for name, value in known.items()}
    constant = model.get_value_type()([fields.get(place) for place in range(model.field_count)])
    return model.set(builder, constant, data, "data")


class _Lower(Lower):
    """Reaches `record.array[i, j]` in a few instructions. Numba writes dozens, for LLVM to take out again."""

    def pre_lower(self) -> None:
        super().pre_lower()
        if not self.flags.forceinline:  # a phase, which LLVM would inline since it has only one caller
            self.function.attributes.add("noinline")

    def lower_expr(self, kind: Any, expr: Any) -> Any:
        if expr.op == "getattr" and isinstance(kind, types.NestedArray):
            if isinstance(record := self.typeof(expr.value.name), types.Record):
                item, offset = self.context.get_data_type(kind.dtype), record.offset(expr.attr)
                data = cgutils.get_record_member(self.builder, self.loadvar(expr.value.name), offset, item)
                return array_at(self.context, self.builder, kind, data)
        elif expr.op == "getitem" and (entry := self._entry(expr.value, expr.index)):
            number = self.typeof(expr.value.name).dtype
            return self.context.cast(self.builder, self.builder.load(entry), number, kind)
        return super().lower_expr(kind, expr)

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> None:
        if entry := self._entry(target, index):
            given, number = self.typeof(value.name), self.typeof(target.name).dtype
            self.builder.store(
                self.context.cast(self.builder, self.loadvar(value.name), given, number), entry
            )
        else:
            super().lower_setitem(target, index, value, signature)

    def _entry(self, array: Any, index: Any) -> Any:
        """The address of `array[index]` if that is one number, and otherwise None."""
        context, builder = self.context, self.builder
        kind, index_kind = self.typeof(array.name), self.typeof(index.name)
        is_tuple = isinstance(index_kind, BaseTuple)
        kinds = tuple(index_kind) if is_tuple else (index_kind,)
        if not (isinstance(kind, types.Array) and kind.aligned and isinstance(kind.dtype, types.Number)):
            return None
        if len(kinds) != kind.ndim or not all(unliteral(each) in types.signed_domain for each in kinds):
            return None
        value, place = self.loadvar(array.name), self.loadvar(index.name)
        places = cgutils.unpack_tuple(builder, place) if is_tuple else [place]
        places = [context.cast(builder, *each, types.intp) for each in zip(places, kinds, strict=True)]
        model = context.data_model_manager[kind]
        shape, strides = (
            [cgutils.intp_t(each) for each in getattr(kind, name)]
            if isinstance(kind, types.NestedArray)
            else cgutils.unpack_tuple(builder, model.get(builder, value, name))
            for name in ("shape", "strides")
        )
        data, checks = model.get(builder, value, "data"), context.enable_boundscheck
        return cgutils.get_item_pointer2(
            context, builder, data, shape, strides, kind.layout, places, wraparound=True, boundscheck=checks
        )


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    _name = f"evaleco_lowering_{id(_Lower)}"  # Numba refuses a name twice, as after a reload
    lowering_class = _Lower


@cache
class _Typing:
    """A typing context that works out the type of `float + float`, or of any other call, only once."""

    def __init__(self, context: Any) -> None:
        self._context = context
        self._signatures: dict[Any, Any] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, arguments: Any, named: Any) -> Any:
        key = function, tuple(arguments), tuple(dict(named).items())
        if key not in self._signatures:
            self._signatures[key] = self._context.resolve_function_type(function, arguments, named)
        return self._signatures[key]


class _Arguments(tuple[Any, ...]):
    """Numba spells out the arguments' types before each pass, and a world's type fills pages."""

    def __repr__(self) -> str:
        return f"({len(self)} arguments)"


class RuleCompiler(CompilerBase):
    """It has no passes for inner functions, generators, `with`, array expressions or reference counts."""

    library: type[JITCodeLibrary] = _RuleLibrary

    def __init__(self, typing: Any, target: Any, _: Any, arguments: Any, *others: Any) -> None:
        library = self.library(target.codegen(), "evaleco")
        library.enable_object_caching()
        super().__init__(_Typing(typing), target, library, _Arguments(arguments), *others)

    def define_pipelines(self) -> list[PassManager]:
        passes = PassManager("nopython")
        for each in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            untyped_passes.GenericRewrites,
            untyped_passes.ReconstructSSA,
            typed_passes.NopythonTypeInference,
            typed_passes.PreLowerStripPhis,
            _Lowering,
            typed_passes.NoPythonBackend,
        ):
            passes.add_pass(each)
        passes.finalize()
        return [passes]


class KernelCompiler(RuleCompiler):
    """Numba runs it only for a kernel that is not in the cache."""

    library = _KernelLibrary

    def compile_extra(self, function: Any) -> Any:
        was_collecting = gc.isenabled()
        gc.disable()  # the compiler makes millions of objects, and most of them live to the end
        try:
            with NOTICE.waiting():
                return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()
