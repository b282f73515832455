"""Compile a part of a kernel only as far as LLVM's IR.

Numba would optimise every function that a kernel calls and make machine code of it, and then do both again for each
caller up the chain. Here only the entry point is optimised, once, with all its parts linked in.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Unoptimised(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class PartCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        state = self.state
        state.library, state.flags.no_compile = _Unoptimised(state.targetctx.codegen(), function.__qualname__), True
        result = super().compile_extra(function)
        handle = object().__sizeof__  # Numba knows a function by its entry point, which must be a built-in.
        state.targetctx.insert_user_function(handle, result.fndesc, [result.library])
        return result._replace(entry_point=handle)
