"""The pairs of shapes that MuJoCo tests for contact, with their mixed parameters (its manual, "Contact parameters")."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from evosoma.tasks.planar.geometry import ALIGNED, Geometry, Unsupported
from evosoma.tasks.planar.records import CAPSULE, CONTACT, SOFTNESS, WORLD

LEAST_IMPEDANCE, MOST_IMPEDANCE = 1e-4, 0.9999  # mjMINIMP and mjMAXIMP
LEAST_FRICTION = 1e-5  # mjMINMU
TINY = 1e-15  # mjMINVAL
PYRAMID_EDGES = 4


def softness(solref: np.ndarray, solimp: np.ndarray, inverse_mass: float, timestep: float) -> np.ndarray:
    """A SOFTNESS record."""
    first, last, midpoint = np.clip(solimp[[0, 1, 3]], LEAST_IMPEDANCE, MOST_IMPEDANCE)
    width, power, soft = solimp[2], max(solimp[4], 1.0), np.zeros((), SOFTNESS)
    if (solref[0] > 0) != (solref[1] > 0):
        raise Unsupported("a solref of the model mixes a time constant with a stiffness or damping")
    if solref[0] > 0:
        time_constant = max(solref[0], 2 * timestep)
        soft["stiffness"], soft["damping"] = (last * time_constant * solref[1]) ** -2, 2 / (last * time_constant)
    else:
        soft["stiffness"], soft["damping"] = -solref[0] / last**2, -solref[1] / last
    if width <= TINY:
        first = last = (first + last) / 2
    soft["impedance"], soft["give"], soft["rise"] = first, 1 - first, last - first
    soft["per_width"], soft["midpoint"], soft["power"] = 1 / max(width, TINY), midpoint, power
    soft["below"], soft["above"] = midpoint ** (1 - power), (1 - midpoint) ** (1 - power)
    soft["mass"] = 1 / max(inverse_mass, TINY)
    return soft


def _may_collide(model: Any, geoms: tuple[int, int]) -> bool:
    """MuJoCo's filters: by type and affinity, within one rigid body, between parent and child, and by exclusion."""
    a, b = geoms
    bodies = model.geom_bodyid[[a, b]]
    welds = model.body_weldid[bodies]
    parents = model.body_weldid[model.body_parentid[welds]]
    related = welds[0] == welds[1] or (welds.all() and (parents == welds[::-1]).any())
    excluded = (bodies.min() << 16) + bodies.max() in model.exclude_signature
    matched = model.geom_contype[a] & model.geom_conaffinity[b] or model.geom_contype[b] & model.geom_conaffinity[a]
    return bool(matched and not related and not excluded)


def _shape(geometry: Geometry, geom: int) -> tuple[str, np.ndarray]:
    """Its type, and a CAPSULE record."""
    import mujoco

    model, pose, shape = geometry.model, geometry.pose, np.zeros((), CAPSULE)
    kind = mujoco.mjtGeom(model.geom_type[geom]).name.removeprefix("mjGEOM_").lower()
    axis = geometry.axes[0] if kind == "sphere" else pose.geom_xmat[geom].reshape(3, 3)[:, 2]
    if kind not in ("plane", "sphere", "capsule"):
        raise Unsupported(f"the model's {geometry.named('geom', geom)} collides, and its type is {kind}")
    if not geometry.in_plane(axis):
        raise Unsupported(f"the model's {geometry.named('geom', geom)} collides, and its axis leaves the plane")
    shape["link"], shape["centre"] = geometry.fixed_to(model.geom_bodyid[geom], pose.geom_xpos[geom])
    shape["axis"] = geometry.flat(axis)
    shape["radius"], shape["half_length"] = model.geom_size[geom, :2] * [kind != "plane", kind == "capsule"]
    return kind, shape


def _mixed(geometry: Geometry, geoms: list[int]) -> np.ndarray:
    """A CONTACT record without its shapes."""
    model, contact = geometry.model, np.zeros((), CONTACT)
    ruling = [geom for geom in geoms if model.geom_priority[geom] == model.geom_priority[geoms].max()]
    solrefs, dimensions = model.geom_solref[ruling], model.geom_condim[ruling].max()
    solref = solrefs.mean(axis=0) if (solrefs[:, 0] > 0).all() else solrefs.min(axis=0)
    inverse_mass = model.body_invweight0[model.geom_bodyid[geoms], 0].sum()
    if dimensions == 1:  # The simulator sees a pyramid whose edges coincide and share the one row's weight.
        inverse_mass *= PYRAMID_EDGES
    elif dimensions == 3:
        friction = contact["friction"] = max(model.geom_friction[ruling, 0].max(), LEAST_FRICTION)
        inverse_mass *= 2 * friction**2 * (1 + friction**2) / model.opt.impratio
    else:
        raise Unsupported(f"the model has contacts with torsional or rolling friction (condim {dimensions})")
    contact["margin"] = model.geom_margin[geoms].sum()
    contact["soft"] = softness(solref, model.geom_solimp[ruling].mean(axis=0), inverse_mass, model.opt.timestep)
    return contact


def _ends(shape: np.ndarray) -> Iterator[np.ndarray]:
    """Against a plane, a capsule is the spheres at its two ends."""
    for side in (1, -1) if shape["half_length"] else (0,):
        end = shape.copy()
        end["centre"] += side * shape["half_length"] * shape["axis"]
        yield end


def _hinges_above(geometry: Geometry, link: int) -> set[int]:
    hinges, joint = set(), link - 1
    while joint >= 0:
        hinges |= {joint} if geometry.hinged[joint] else set()
        joint = geometry.model.dof_parentid[joint]
    return hinges


def _can_meet(geometry: Geometry, geoms: list[int], contact: np.ndarray) -> bool:
    """Whether two capsules can touch. If they can, it must be at one point, with a normal in the plane."""
    import mujoco

    first, other, names = contact["first"], contact["other"], " and ".join(geometry.named("geom", g) for g in geoms)
    radii = first["radius"] + other["radius"]
    depth = abs(np.subtract(*geometry.pose.geom_xpos[geoms]) @ geometry.normal)
    if depth >= radii + contact["margin"]:
        return False
    if depth > ALIGNED:
        raise Unsupported(f"the model's {names} can collide, and lie in different planes")
    parallel = abs(np.linalg.det([first["axis"], other["axis"]])) < ALIGNED
    turn_together = _hinges_above(geometry, int(first["link"])) == _hinges_above(geometry, int(other["link"]))
    if parallel and turn_together and first["half_length"] and other["half_length"]:
        raise Unsupported(f"the model's {names} can collide, and are always parallel")
    if mujoco.mj_geomDistance(geometry.model, geometry.pose, *geoms, 0.0, None) < -0.999 * radii:
        raise Unsupported(f"the model's {names} can collide, and their axes meet in the reference pose")
    return True


def contacts(geometry: Geometry) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """CONTACT records: of spheres with planes, and of capsules with each other. The first shape always moves."""
    model, with_planes, between_capsules = geometry.model, [], []
    for pair in itertools.combinations(range(model.ngeom), 2):
        if not _may_collide(model, pair):
            continue
        geoms = sorted(pair, key=lambda geom: geometry.body_link[model.geom_bodyid[geom]] == WORLD)
        (_, first), (kind, other) = (_shape(geometry, geom) for geom in geoms)
        contact = _mixed(geometry, geoms)
        contact["first"], contact["other"] = first, other
        if kind == "plane":
            for contact["first"] in _ends(first):
                with_planes.append(contact.copy())
        elif _can_meet(geometry, geoms, contact):
            between_capsules.append(contact)
    return with_planes, between_capsules
