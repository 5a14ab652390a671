"""numba's compiler, without the steps that rules and kernels do not need, so that users wait less for it."""

import gc
from collections import Counter
from typing import Any

from llvmlite import binding, ir
from numba.core.analysis import compute_cfg_from_blocks, compute_use_defs, must_use_alloca
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.ir import Assign
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering, NopythonRewrites


class _Lower(Lower):  # type: ignore[misc]
    """Gives no place on the stack to a variable that is assigned once, before all its uses.

    numba gives one to any variable that outlives a branch, and LLVM is slow to remove that of a large tuple.
    """

    def _find_singly_assigned_variable(self) -> None:
        super()._find_singly_assigned_variable()
        blocks = self.blocks
        assigned = [(each.target.name, label) for label in blocks for each in blocks[label].find_insts(Assign)]
        counts, dominators = Counter(name for name, _ in assigned), compute_cfg_from_blocks(blocks).dominators()
        once = {name: label for name, label in assigned if counts[name] == 1}
        for label, names in compute_use_defs(blocks).usemap.items():
            for name in names & once.keys():
                if once[name] >= label or once[name] not in dominators.get(label, ()):
                    del once[name]
        self._singly_assigned_vars |= once.keys() - must_use_alloca(blocks)

    def delvar(self, name: str) -> None:
        """There are no references to give back."""


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(NativeLowering):  # type: ignore[misc]
    _name = "rlsim_lowering"
    lowering_class = _Lower


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    """A kernel's code, which is optimised once, when all its rules have been linked into it."""

    unrolls = True

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        options = binding.create_pipeline_tuning_options(speed_level=3)
        options.loop_vectorization, options.slp_vectorization, options.loop_unrolling = True, False, self.unrolls
        passes = binding.create_pass_builder(self._codegen._tm, options)
        passes.getModulePassManager().run(self._final_module, passes)


class _RuleLibrary(_KernelLibrary):
    """A rule's code, kept only to be linked into its callers.

    numba would optimise it and make machine code of it, and do so again for each rule on the way up to the kernel.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        # numba goes on to store a pointer in the rule's environment, so that variable alone must exist.
        variables = ir.Module()
        for variable in self._final_module.global_variables:
            if variable.name.startswith("_ZN08NumbaEnv"):
                environment = ir.GlobalVariable(variables, ir.PointerType(), variable.name)
                environment.linkage, environment.initializer = "common", ir.PointerType()(None)
        self._codegen._add_module(binding.parse_assembly(str(variables)))


class RuleCompiler(Compiler):  # type: ignore[misc]
    library_class: type = _RuleLibrary

    def define_pipelines(self) -> Any:
        state = self.state
        state.library = self.library_class(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        options = vars(state.func_id.func).get("compiler_options", ())
        state.flags.noalias, state.library.unrolls = "noalias" in options, "short_loops" not in options
        (pipeline,) = super().define_pipelines()
        steps = (step for step in pipeline.passes if step[0] is not NopythonRewrites)  # those are for whole arrays
        pipeline.passes = [(_Lowering if step is NativeLowering else step, name) for step, name in steps]
        pipeline.finalize()
        return [pipeline]


class KernelCompiler(RuleCompiler):
    library_class = _KernelLibrary

    def compile_extra(self, function: Any) -> Any:
        """Compiling makes millions of objects, which the garbage collector would otherwise search again and again."""
        collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()
