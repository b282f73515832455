"""Each private part of Numba that simd/internals.py uses, by name."""

import inspect
import pkgutil

import numba
import pytest
from numba.extending import overload, register_jitable

SIGNATURES = {
    "caching:NullCache.load_overload": "self sig target_context",
    "caching:NullCache.save_overload": "self sig cres",
    "cgutils:create_struct_proxy": "fe_type kind",
    "datamodel.models:StructModel.get_field_position": "self field",
    "datamodel.models:NestedArrayModel": "dmm fe_type",
    "ccallback:CFunc": "pyfunc sig locals options pipeline_class",
    "ccallback:CFunc.compile": "self",
    "codegen:get_host_cpu_features": "",
    "codegen:JITCodeLibrary": "codegen name",
    "codegen:JITCodeLibrary._optimize_final_module": "self",
    "codegen:JITCodeLibrary._finalize_final_module": "self",
    "codegen:JITCPUCodegen.magic_tuple": "self",
    "compiler:Compiler.compile_extra": "self func",
    "compiler:CompileResult._reduce": "self",
    "compiler:CompileResult._rebuild": (
        "target_context libdata fndesc env signature objectmode lifted typeann reload_init referenced_envs"
    ),
    "cpu:CPUContext.insert_user_function": "self func fndesc libs",
    "runtime:rtsys.initialize": "ctx",
    "serialize:dumps": "obj",
}
ATTRIBUTES = [
    "codegen:JITCodeLibrary._finalized",
    "codegen:JITCodeLibrary.has_dynamic_globals",
    "compiler:CompileResult.entry_point",
    "compiler:Flags.no_compile",
    "environment:Environment.globals",
    "serialize:loads",
    "typing.templates:builtin_registry.globals",
]


@pytest.mark.parametrize("name", SIGNATURES)
def test_numba_has_the_function(name):
    assert list(inspect.signature(pkgutil.resolve_name(f"numba.core.{name}")).parameters) == SIGNATURES[name].split()


@pytest.mark.parametrize("name", ATTRIBUTES)
def test_numba_has_the_attribute(name):
    assert pkgutil.resolve_name(f"numba.core.{name}") is not None


@pytest.mark.parametrize("name", ["_cache", "_can_compile", "targetoptions", "locals"])
def test_a_dispatcher_has_the_attribute(name):
    assert hasattr(numba.njit(lambda: 0), name)


def test_a_cfunc_has_the_attribute_cache():
    assert hasattr(numba.cfunc("void()")(lambda: None), "_cache")


def test_overload_func_tells_an_overload_from_register_jitable():
    from evosoma.simd.internals import has_overload

    plain, jitable, replaced = lambda: 0, register_jitable(lambda: 0), lambda: 0
    overload(replaced)(lambda: lambda: 1)
    assert [has_overload(function) for function in (plain, jitable, replaced)] == [False, False, True]
