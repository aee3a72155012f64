<?xml version="1.0"?>
<!-- The fountain workload at 100,000 particles, as a SPARK file. -->
<SPARK>
  <System>
    <attrib id="groups">
      <Group>
        <attrib id="capacity" value="125000" />
        <attrib id="life time" value="1;3" />
        <attrib id="radius" value="0.02;0" />
        <attrib id="color interpolator">
          <ColorSimpleInterpolator><attrib id="values" value="0xffc832ff;0xff000000" /></ColorSimpleInterpolator>
        </attrib>
        <attrib id="scale interpolator">
          <FloatSimpleInterpolator><attrib id="values" value="1;0.2" /></FloatSimpleInterpolator>
        </attrib>
        <attrib id="emitters">
          <SphericEmitter>
            <attrib id="flow" value="50000" />
            <attrib id="force" value="4;6" />
            <attrib id="zone"><Point><attrib id="position" value="(0,0.1,0)" /></Point></attrib>
            <attrib id="direction" value="(0,1,0)" />
            <attrib id="angles" value="0;1.0472" />
          </SphericEmitter>
        </attrib>
        <attrib id="modifiers">
          <Gravity><attrib id="value" value="(0,-9.81,0)" /></Gravity>
          <Friction><attrib id="value" value="0.2" /></Friction>
          <Obstacle>
            <attrib id="zone"><Plane /></attrib>
            <attrib id="bouncing ratio" value="0.6" />
            <attrib id="friction" value="0.9" />
          </Obstacle>
        </attrib>
      </Group>
    </attrib>
  </System>
</SPARK>
