"""The parts of a MuJoCo model that the simulator reads or may ignore. Every other part must have its default value."""

from typing import Any

import numpy as np

from evosoma.tasks.planar.geometry import Unsupported

VERSIONS = range(4_002_000, 5_000_000)  # of `mj_version()`: older ones combine the margins of two geoms differently

_PLAIN_MODEL = """
<mujoco>
  <worldbody><body><joint name="joint"/><geom size="1"/></body></worldbody>
  <actuator><motor joint="joint"/></actuator>
</mujoco>
"""

FREE_OPTIONS = "timestep gravity density viscosity impratio integrator jacobian magnetic"
FREE_FIELDS = {
    "body": "parentid rootid weldid treeid jntnum jntadr dofnum dofadr geomnum geomadr bvhadr bvhnum simple sameframe "
    "pos quat ipos iquat mass subtreemass inertia invweight0 margin contype conaffinity user",
    "jnt": "type qposadr dofadr bodyid group limited solref solimp pos axis stiffness range margin user",
    "dof": "bodyid jntid parentid treeid Madr simplenum armature damping invweight0 M0 length",
    "geom": "type contype conaffinity condim bodyid dataid matid group priority sameframe castshadow solref solimp "
    "size aabb rbound pos quat friction margin rgba user",
    "actuator": "ctrladr outadr trnid group ctrllimited ctrlrange gear acc0 length0 user",
}
FREE_COUNTS = (
    *("nq", "nv", "nu", "nout", "nactuator", "nbody", "njnt", "ngeom", "ntree", "nexclude"),
    *("nB", "nC", "nD", "nM", "nJmom", "narena", "nbuffer", "nconmax", "njmax", "npaths", "npolygonmax"),
)
FREE_COUNT_FAMILIES = (
    *("nbvh", "ncam", "nkey", "nlight", "nmat", "nmesh", "nnames", "nnumeric"),
    *("nsensor", "nsite", "nskin", "ntex", "ntuple", "nuser"),
)
_COUNTED = {"neq": "equality constraints", "ntendon": "tendons", "npair": "explicit contact pairs", "na": "activations"}


def check_features(model: Any) -> None:
    """Raise `Unsupported` unless all that is not listed above is as in a plain model, whatever MuJoCo may add."""
    import mujoco

    if mujoco.mj_version() not in VERSIONS:
        raise Unsupported(f"it follows MuJoCo 4.2 to 4.x, and {mujoco.mj_versionString()} is installed")
    for kind in map(mujoco.mjtJoint, model.jnt_type):
        if kind not in (mujoco.mjtJoint.mjJNT_HINGE, mujoco.mjtJoint.mjJNT_SLIDE):
            raise Unsupported(f"the model has a {_word(kind)} joint, and so does not stay in a plane")
    integrator = mujoco.mjtIntegrator(model.opt.integrator)
    if integrator not in (mujoco.mjtIntegrator.mjINT_EULER, mujoco.mjtIntegrator.mjINT_RK4):
        raise Unsupported(f"the model's integrator is {_word(integrator)}, and not Euler or RK4")
    plain = mujoco.MjModel.from_xml_string(_PLAIN_MODEL)
    for name in _public(model.opt):
        if name not in FREE_OPTIONS.split() and np.any(getattr(model.opt, name) != getattr(plain.opt, name)):
            raise Unsupported(f'the model changes the option "{name}"')
    for name in (*_COUNTED, *_public(model)):
        value, (family, _, field) = getattr(model, name), name.partition("_")
        if isinstance(value, int) and name.startswith("n"):
            if name not in FREE_COUNTS and not name.startswith(FREE_COUNT_FAMILIES) and value != getattr(plain, name):
                raise Unsupported(f"the model has {_COUNTED.get(name, f'{name} = {value}')}")
        elif family in FREE_FIELDS and isinstance(value, np.ndarray):
            default = getattr(plain, name)[-1]
            if field not in FREE_FIELDS[family].split() and np.any(value != default):
                raise Unsupported(f'the model sets "{name}"')


def _public(struct: Any) -> list[str]:
    return [name for name in dir(struct) if not name.startswith("_")]


def _word(member: Any) -> str:
    """The last word of a member of an enum: free, for mjJNT_FREE."""
    return member.name.partition("_")[2].lower()
