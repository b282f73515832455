"""Copy a MuJoCo model into the simulator's records."""

from typing import Any

import numpy as np

from evosoma.tasks.planar.geometry import Geometry, Unsupported
from evosoma.tasks.planar.pairs import TINY, contacts, softness
from evosoma.tasks.planar.records import BOX, LEAST_CONTACTS, LEAST_LINKS, WORLD, robot_record, room
from evosoma.tasks.planar.support import check_features


def read_model(model: Any) -> tuple[np.ndarray, Geometry]:
    """One robot record, at rest in the reference pose. Raises `Unsupported` if it would differ from the model."""
    check_features(model)
    geometry = Geometry(model)
    with_planes, between_capsules = contacts(geometry)
    pairs = with_planes + between_capsules
    links = room(max(model.njnt + 1, model.nbody, model.nu), LEAST_LINKS)
    robot = np.zeros((), robot_record(links, room(len(pairs), LEAST_CONTACTS)))
    robot["links"], robot["plane_contacts"], robot["contacts"] = model.njnt + 1, len(with_planes), len(pairs)
    for c, contact in enumerate(pairs):
        robot["contact"][c] = contact
    robot["runge_kutta"], robot["timestep"] = model.opt.integrator, model.opt.timestep  # Euler is 0 and RK4 is 1.
    world = robot["link"][WORLD]
    world["turn"]["lane"][0], world["drift"]["lane"] = 1.0, -geometry.flat(model.opt.gravity)[:, None]
    _read_joints(geometry, robot["link"][1 : model.njnt + 1])
    _read_bodies(geometry, robot)
    _read_motors(geometry, robot)
    return robot, geometry


def _read_joints(geometry: Geometry, links: np.ndarray) -> None:
    model, signs = geometry.model, geometry.signs
    links["parent"], links["hinged"], links["limited"] = model.dof_parentid + 1, geometry.hinged, model.jnt_limited
    links["offset"] = geometry.origins[1:] - geometry.origins[links["parent"]]
    links["axis"], links["sign"], links["reference"] = geometry.flat(geometry.pose.xaxis), signs, model.qpos0
    links["armature"], links["damping"], links["stiffness"] = model.dof_armature, model.dof_damping, model.jnt_stiffness
    links["rest"] = signs * (model.qpos_spring - model.qpos0)
    for joint in np.flatnonzero(model.jnt_limited).tolist():
        limit, margin = links[joint]["limit"], model.jnt_margin[joint]
        low, high = np.sort(signs[joint] * (model.jnt_range[joint] - model.qpos0[joint]))
        if low + margin > high - margin:
            raise Unsupported(f"the margins of the two limits of the model's {geometry.named('joint', joint)} overlap")
        limit["low"], limit["high"] = low + margin, high - margin
        solref, solimp = model.jnt_solref[joint], model.jnt_solimp[joint]
        limit["soft"] = softness(solref, solimp, model.dof_invweight0[joint], model.opt.timestep)


def _read_bodies(geometry: Geometry, robot: np.ndarray) -> None:
    model, pose = geometry.model, geometry.pose
    for body in np.flatnonzero(geometry.body_link != WORLD).tolist():
        (index, centre), mass = geometry.fixed_to(body, pose.xipos[body]), model.body_mass[body]
        link, principal_axes = robot["link"][index], pose.ximat[body].reshape(3, 3).T
        link["mass"] += mass
        link["mass_moment"] += mass * centre
        link["inertia"] += model.body_inertia[body] @ (principal_axes @ geometry.normal) ** 2 + mass * centre @ centre
        if mass >= TINY and (model.opt.density > 0 or model.opt.viscosity > 0):
            robot["box"][robot["boxes"]] = _fluid_box(geometry, body, principal_axes)
            robot["boxes"] += 1


def _fluid_box(geometry: Geometry, body: int, principal_axes: np.ndarray) -> np.ndarray:
    """The box of a body's mass and inertia, and its coefficients (MuJoCo's manual, "Fluid forces")."""
    model, box = geometry.model, np.zeros((), BOX)
    order = np.argsort(abs(principal_axes @ geometry.normal))
    if not geometry.upright(principal_axes[order[-1]]):
        raise Unsupported(
            f"the model's {geometry.named('body', body)} is in a fluid, with its inertia askew to the plane"
        )
    inertia = model.body_inertia[body, order]
    density = max(model.opt.density, 0)
    viscosity = max(model.opt.viscosity, 0)
    half_sizes = np.sqrt(1.5 * np.maximum(inertia.sum() - 2 * inertia, TINY) / model.body_mass[body])
    (along, across, depth), radius = half_sizes, half_sizes.mean()
    box["link"], box["centre"] = geometry.fixed_to(body, geometry.pose.xipos[body])
    box["axis"] = geometry.flat(principal_axes[order[0]])
    box["drag"] = 2 * density * depth * np.array([across, along])
    box["spin_drag"] = density * depth * (along**4 + across**4) / 2
    box["viscous"], box["spin_viscous"] = 6 * np.pi * viscosity * radius, 8 * np.pi * viscosity * radius**3
    return box


def _read_motors(geometry: Geometry, robot: np.ndarray) -> None:
    model = geometry.model
    robot["motors"], motors, joints = model.nu, robot["motor"][: model.nu], model.actuator_trnid[:, 0]
    motors["link"], motors["gear"] = joints + 1, geometry.signs[joints] * model.actuator_gear[:, 0]
    ranges = np.where(model.actuator_ctrllimited[:, None], model.actuator_ctrlrange, [-np.inf, np.inf])
    motors["low"], motors["high"] = ranges.T
