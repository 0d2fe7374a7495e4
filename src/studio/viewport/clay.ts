import { Color, DoubleSide, LinearSRGBColorSpace, ShaderMaterial, Vector4 } from 'three';
import { HEAT_COLOURS } from './heat';

const VERTEX_SHADER = /* glsl */ `
  attribute vec4 tint;
  attribute vec3 gaze;
  attribute float heat;
  uniform float pointSize;
  varying vec3 vPoint, vView, vNormal, vGaze;
  varying vec4 vTint;
  varying float vHeat;

  void main() {
    vec4 view = modelViewMatrix * vec4(position, 1.0);
    vPoint = position;
    vView = view.xyz;
    vNormal = normalMatrix * normal;
    vTint = tint;
    vGaze = gaze;
    vHeat = heat;
    gl_PointSize = pointSize;
    gl_Position = projectionMatrix * view;
    if (tint == vec4(0.0)) gl_Position = vec4(0.0, 0.0, 2.0, 1.0);
  }`;

// Lights are fixed in the camera's space. Colours are sRGB, and light is brought there by a root.
const FRAGMENT_SHADER = /* glsl */ `
  uniform bool faceted;
  uniform float heatScale;
  uniform vec3 heatColours[HEAT_STOPS];
  uniform vec4 brush, mirroredBrush;
  varying vec3 vPoint, vView, vNormal, vGaze;
  varying vec4 vTint;
  varying float vHeat;

  const vec3 KEY = normalize(vec3(-0.5, 0.6, 0.65));
  const vec3 FILL = normalize(vec3(0.8, -0.1, 0.55));
  const vec3 HIGHLIGHT = normalize(KEY + vec3(0.0, 0.0, 1.6));

  vec3 withIris(vec3 colour) {
    float inward = 1.0 - length(vGaze.xy);
    vec3 iris = mix(vec3(0.14, 0.19, 0.22), vec3(0.36, 0.48, 0.5), smoothstep(0.54, 0.7, inward));
    colour = mix(colour, iris, smoothstep(0.53, 0.56, inward));
    return mix(colour, vec3(0.05), smoothstep(0.79, 0.82, inward));
  }

  vec3 withHeat(vec3 colour) {
    float heat = vHeat * heatScale;
    vec3 ramp = heatColours[0];
    for (int stop = 1; stop < HEAT_STOPS; stop++) {
      float along = heat * float(HEAT_STOPS - 1) - float(stop - 1);
      ramp = mix(ramp, heatColours[stop], clamp(along, 0.0, 1.0));
    }
    return mix(colour, ramp, smoothstep(0.0, 0.06, abs(heat)));
  }

  // Where a sphere (centre, radius) cuts the surface: a light line with a dark edge.
  vec3 withRing(vec3 colour, vec4 sphere, float strength) {
    float outside = distance(vPoint, sphere.xyz) - sphere.w;
    float pixels = abs(outside) / max(fwidth(outside), 1e-7);
    colour = mix(colour, vec3(1.0), 0.1 * strength * step(outside, 0.0));
    colour = mix(colour, vec3(0.1), 0.55 * strength * (1.0 - smoothstep(1.4, 2.6, pixels)));
    return mix(colour, vec3(1.0), strength * (1.0 - smoothstep(0.5, 1.3, pixels)));
  }

  vec3 lit(vec3 colour) {
  #ifdef POINT_CLOUD
    float nearness = (vec4(vPoint, 0.0) * transpose(viewMatrix)).z;
    return colour * clamp(0.65 + nearness, 0.35, 1.0);
  #else
    vec3 facet = normalize(cross(dFdx(vView), dFdy(vView)));
    // Normals cancel where two sheets lie back to back.
    vec3 normal = faceted || dot(vNormal, vNormal) < 1e-6 ? facet : normalize(vNormal);
    if (dot(normal, facet) < 0.0) normal = -normal;
    float key = max(0.0, (dot(normal, KEY) + 0.25) / 1.25);
    float rim = 1.0 - abs(normal.z);
    vec3 light = mix(vec3(0.11, 0.07, 0.06), vec3(0.17, 0.18, 0.21), 0.5 + 0.5 * normal.y)
      + vec3(0.88, 0.86, 0.82) * key * key
      + vec3(0.19, 0.21, 0.25) * max(0.0, dot(normal, FILL))
      + vec3(0.16, 0.2, 0.27) * rim * rim * rim;
    float gloss = vTint.a;
    float shine = pow(max(0.0, dot(normal, HIGHLIGHT)), mix(16.0, 260.0, gloss * gloss));
    return colour * sqrt(light + 0.2 * gloss * gloss) + shine * mix(0.03, 0.7, gloss * gloss);
  #endif
  }

  void main() {
    vec3 colour = vTint.rgb;
    if (vGaze.z > 0.2) colour = withIris(colour);
    if (heatScale > 0.0) colour = withHeat(colour);
    colour = lit(colour);
    if (mirroredBrush.w > 0.0) colour = withRing(colour, mirroredBrush, 0.55);
    if (brush.w > 0.0) colour = withRing(colour, brush, 1.0);
    gl_FragColor = vec4(colour, 1.0);
  }`;

/** Clay under studio lights, with the heat map and the brush, in one pass. */
export class Clay extends ShaderMaterial {
  override readonly uniforms = {
    faceted: { value: false },
    pointSize: { value: 3 * devicePixelRatio },
    heatScale: { value: 0 },
    heatColours: { value: HEAT_COLOURS.map((hex) => new Color().setStyle(hex, LinearSRGBColorSpace)) },
    brush: { value: new Vector4(0, 0, 0, 0) },
    mirroredBrush: { value: new Vector4(0, 0, 0, 0) },
  };

  constructor(pointCloud: boolean) {
    super({
      vertexShader: VERTEX_SHADER,
      fragmentShader: FRAGMENT_SHADER,
      defines: { HEAT_STOPS: HEAT_COLOURS.length, POINT_CLOUD: pointCloud },
      side: DoubleSide,
      // Leaves room for the wireframe.
      polygonOffset: true,
      polygonOffsetFactor: 1,
      polygonOffsetUnits: 1,
    });
  }
}
