import {
  ClampToEdgeWrapping,
  Color,
  DoubleSide,
  FrontSide,
  LinearSRGBColorSpace,
  Matrix3,
  MirroredRepeatWrapping,
  RepeatWrapping,
  ShaderMaterial,
  Texture,
  Vector4,
  type Wrapping,
} from 'three';
import type { Material } from '../core/looks';
import { HEAT_COLOURS } from './heat';

const VERTEX_SHADER = /* glsl */ `
  attribute vec4 tint, shade;
  attribute vec3 gaze, paint;
  attribute float heat;
  uniform bool isClay;
  uniform float pointSize;
  uniform mat3 uvTransform;
  varying vec2 vUv;
  varying vec3 vPoint, vView, vNormal, vGaze;
  varying vec4 vTint;
  varying float vHeat;

  void main() {
    vec4 view = modelViewMatrix * vec4(position, 1.0);
    vPoint = position;
    vView = view.xyz;
    vNormal = normalMatrix * normal;
    vUv = (uvTransform * vec3(uv, 1.0)).xy;
    vTint = vec4((isClay ? tint.rgb : paint) * shade.rgb, tint.a);
    vGaze = isClay ? gaze : vec3(0.0);
    vHeat = heat;
    gl_PointSize = pointSize;
    gl_Position = projectionMatrix * view;
    if (isClay && tint == vec4(0.0)) gl_Position = vec4(0.0, 0.0, 2.0, 1.0);
  }`;

// Lights are fixed in the camera's space. Colours are sRGB, and light is brought there by a root.
const FRAGMENT_SHADER = /* glsl */ `
  uniform bool faceted, isClay;
  uniform float heatScale, relief, alphaCutoff;
  uniform sampler2D map;
  uniform vec4 baseColour;
  uniform vec3 heatColours[HEAT_STOPS];
  uniform vec4 brush, mirroredBrush;
  varying vec2 vUv;
  varying vec3 vPoint, vView, vNormal, vGaze;
  varying vec4 vTint;
  varying float vHeat;

  const vec3 KEY = normalize(vec3(-0.5, 0.6, 0.65));
  const vec3 FILL = normalize(vec3(0.8, -0.1, 0.55));
  const vec3 HIGHLIGHT = normalize(KEY + vec3(0.0, 0.0, 1.6));
  // A surface that faces the camera has its file's own colour.
  const float HEAD_ON_LIGHT = 0.72;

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
    if (isClay) return colour * sqrt(light + 0.2 * gloss * gloss) + shine * mix(0.03, 0.7, gloss * gloss);
    return mix(colour, colour * sqrt(min(light / HEAD_ON_LIGHT, 1.1)) + 0.03 * shine, relief);
  #endif
  }

  void main() {
    vec4 base = baseColour;
  #ifdef TEXTURED
    base *= texture2D(map, vUv);
  #endif
    if (base.a < alphaCutoff) discard;
    vec3 colour = base.rgb * vTint.rgb;
    if (vGaze.z > 0.2) colour = withIris(colour);
    if (heatScale > 0.0) colour = withHeat(colour);
    colour = lit(colour);
    if (mirroredBrush.w > 0.0) colour = withRing(colour, mirroredBrush, 0.55);
    if (brush.w > 0.0) colour = withRing(colour, brush, 1.0);
  #ifdef BLENDED
    gl_FragColor = vec4(colour, base.a);
  #else
    gl_FragColor = vec4(colour, 1.0);
  #endif
  }`;

/** How much of the studio's light falls on a file's own colours, which have shading painted in. */
const RELIEF = { lit: 0.75, unlit: 0.15 };
/** Texels fainter than this hide nothing behind them, so blended layers need no sorting. */
const FAINTEST_ALPHA = 0.04;
const GAMMA = 2.2;
const WRAPPINGS: Partial<Record<number, Wrapping>> = {
  33071: ClampToEdgeWrapping,
  33648: MirroredRepeatWrapping,
};

/** What all materials of a figure have in common. */
export function sharedUniforms() {
  return {
    isClay: { value: true },
    faceted: { value: false },
    pointSize: { value: 3 * devicePixelRatio },
    heatScale: { value: 0 },
    heatColours: { value: HEAT_COLOURS.map((hex) => new Color().setStyle(hex, LinearSRGBColorSpace)) },
    brush: { value: new Vector4(0, 0, 0, 0) },
    mirroredBrush: { value: new Vector4(0, 0, 0, 0) },
  };
}

function textureOf({ image, sampler: { wrapS = 0, wrapT = 0 } }: Material): Texture | null {
  if (!image) return null;
  const texture = new Texture(
    image,
    undefined,
    WRAPPINGS[wrapS] ?? RepeatWrapping,
    WRAPPINGS[wrapT] ?? RepeatWrapping,
  );
  texture.flipY = false;
  texture.needsUpdate = true;
  return texture;
}

/** Clay or one of a file's materials under studio lights, with the heat map and the brush, in one pass. */
export class Shading extends ShaderMaterial {
  constructor(shared: ReturnType<typeof sharedUniforms>, pointCloud: boolean, material?: Material) {
    const {
      colour = [1, 1, 1, 1],
      alphaMode,
      transform: { offset = [0, 0], scale = [1, 1], rotation = 0 } = {},
    } = material ?? {};
    const map = material ? textureOf(material) : null;
    const isBlended = alphaMode === 'BLEND';
    super({
      vertexShader: VERTEX_SHADER,
      fragmentShader: FRAGMENT_SHADER,
      defines: {
        HEAT_STOPS: HEAT_COLOURS.length,
        POINT_CLOUD: pointCloud,
        TEXTURED: map !== null,
        BLENDED: isBlended,
      },
      uniforms: {
        ...shared,
        map: { value: map },
        uvTransform: {
          value: new Matrix3().setUvTransform(offset[0], offset[1], scale[0], scale[1], rotation, 0, 0),
        },
        baseColour: {
          value: new Vector4(...colour.slice(0, 3).map((value) => value ** (1 / GAMMA)), colour[3]),
        },
        alphaCutoff: { value: alphaMode === 'MASK' ? material?.alphaCutoff : isBlended ? FAINTEST_ALPHA : 0 },
        relief: { value: material?.isUnlit ? RELIEF.unlit : RELIEF.lit },
      },
      side: material?.isDoubleSided === false ? FrontSide : DoubleSide,
      transparent: isBlended,
      // Leaves room for the wireframe.
      polygonOffset: true,
      polygonOffsetFactor: 1,
      polygonOffsetUnits: 1,
    });
    this.addEventListener('dispose', () => map?.dispose());
  }
}
