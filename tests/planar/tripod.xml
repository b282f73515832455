<!-- A robot with three legs and a tail, which uses what Gymnasium's own models do not: a sliding shin, spheres, a welded
     body, friction between its own limbs, a slope, an obstacle, air, priorities, and other forms of solref and solimp. -->
<mujoco model="tripod">
  <option timestep="0.005" integrator="Euler" density="20" viscosity="0.05" impratio="2"/>
  <default>
    <joint armature="0.05" damping="1.5" stiffness="20"/>
    <geom type="capsule" size="0.04" friction="0.8" solimp="0.7 0.9 0.01"/>
    <motor ctrlrange="-1 1" gear="40"/>
    <default class="root"><joint armature="0" damping="0" stiffness="0"/></default>
  </default>
  <worldbody>
    <light pos="0 -2 4"/>
    <geom name="slope" type="plane" size="200 5 0.1" euler="0 -2 0" solref="0.03 0.9" margin="0.002"/>
    <geom name="stone" type="sphere" size="0.2" pos="-0.7 0 -0.14" priority="1" friction="0.5" solref="-3000 -80"/>
    <body name="trunk" pos="0 0 0.62">
      <camera name="track" mode="trackcom" pos="0 -3 0.3" xyaxes="1 0 0 0 0 1"/>
      <joint class="root" type="slide" axis="1 0 0"/>
      <joint class="root" type="slide" axis="0 0 1"/>
      <joint class="root" axis="0 1 0"/>
      <geom fromto="-0.4 0 0 0.4 0 0" size="0.06"/>
      <body name="head" pos="0.5 0 0.1"><geom type="sphere" size="0.08" condim="1" priority="2"/></body>
      <body name="tail" pos="-0.4 0 0" euler="0 20 0">
        <joint name="tail" axis="0 -1 0" range="-40 60" ref="10" springref="25" margin="0.02"/>
        <geom fromto="0 0 0 -0.3 0 0" size="0.03"/>
      </body>
      <body name="hind thigh" pos="-0.35 0 0">
        <joint name="hind hip" axis="0 1 0" range="-50 50" solimplimit="0.5 0.9 0.05 0.3 3"/>
        <geom fromto="0 0 0 0.05 0 -0.25"/>
        <body name="hind shin" pos="0.05 0 -0.25">
          <joint name="hind knee" axis="0 -1 0" range="-60 60"/>
          <geom fromto="0 0 0 -0.05 0 -0.25"/>
        </body>
      </body>
      <body name="middle thigh">
        <joint name="middle hip" axis="0 1 0" range="-60 60"/>
        <geom fromto="0 0 0 0 0 -0.3"/>
        <body name="piston" pos="0 0 -0.45">
          <joint name="piston" type="slide" axis="0 0 -1" range="-0.08 0.08" stiffness="400" damping="20"/>
          <geom type="sphere" size="0.07"/>
        </body>
      </body>
      <body name="front thigh" pos="0.35 0 0">
        <joint name="front hip" axis="0 1 0" range="-50 50" solreflimit="0.004 1"/>
        <geom fromto="0 0 0 -0.05 0 -0.25"/>
        <body name="front shin" pos="-0.05 0 -0.25">
          <joint name="front knee" axis="0 1 0" range="-60 60"/>
          <geom fromto="0 0 0 0.05 0 -0.25"/>
        </body>
      </body>
    </body>
  </worldbody>
  <contact><exclude body1="tail" body2="hind thigh"/></contact>
  <actuator>
    <motor joint="hind hip"/>
    <motor joint="hind knee"/>
    <motor joint="middle hip"/>
    <motor joint="piston" gear="100"/>
    <motor joint="front hip"/>
    <motor joint="front knee" gear="-40"/>
    <motor joint="tail" gear="10" ctrlrange="-2 2"/>
  </actuator>
</mujoco>
