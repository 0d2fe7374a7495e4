import {
  BufferAttribute,
  BufferGeometry,
  Group,
  MathUtils,
  Mesh,
  MeshBasicMaterial,
  Points,
  Sphere,
  Vector3,
} from 'three';
import type { Frame } from '../core/frame';
import type { Model } from '../core/model';
import { darkenCavities } from './cavities';
import type { Heat } from './heat';
import { firstAtSamePlace, smoothNormals } from './normals';
import { Picker } from './picker';
import { type Layout, layoutOf } from './seams';
import { Shading, sharedUniforms } from './shading';
import { piecesOf } from './skin';
import { Space } from './space';
import { tintsOf } from './tints';
import type { Brush, ViewOptions } from './types';

/** One model in the scene, with everything that it holds on the GPU. */
export class Figure {
  readonly object = new Group();
  readonly space: Space;
  readonly picker: Picker;
  private readonly geometry = new BufferGeometry();
  private readonly layout: Layout;
  private readonly uniforms = sharedUniforms();
  private readonly clay: Shading;
  /** One for each of the layout's batches. */
  private readonly materials: Shading[];
  private readonly surface: Mesh | Points;
  private readonly wires: Mesh<BufferGeometry, MeshBasicMaterial>;
  private readonly points: Float32Array;
  private readonly normals: Float32Array;
  private readonly first: Uint32Array;
  private shown: Float32Array;
  private isStale = true;

  constructor(
    readonly model: Model,
    readonly frame: Frame,
  ) {
    const { triangles, looks } = model;
    const { skin } = piecesOf(model);
    this.space = new Space(frame);
    this.layout = layoutOf(model);
    this.shown = model.positions;
    this.points = this.space.allToScene(this.shown, new Float32Array(this.shown.length));
    this.normals = new Float32Array(this.points.length);
    this.first = firstAtSamePlace(model.positions);
    this.picker = new Picker(triangles, this.points, skin);

    // What never changes: the colours of clay and of the file, and the dark of the mouth.
    const { colours, gaze } = tintsOf(model, this.points);
    const shade = colours.map((value, at) => (at % 4 === 3 ? value : 255));
    smoothNormals(this.points, triangles, this.first, this.normals);
    const skinTriangles = triangles.filter((_, corner) => skin[triangles[corner - (corner % 3)]]);
    if (skinTriangles.length > 0) darkenCavities(this.points, this.normals, skinTriangles, shade);
    this.setAttribute('tint', colours, 4);
    this.setAttribute('shade', shade, 4);
    this.setAttribute('gaze', gaze, 3);
    this.setAttribute('paint', model.colours ?? new Float32Array(this.points.length).fill(1), 3);
    this.setAttribute('heat', new Float32Array(model.vertexCount), 1);
    this.geometry.setAttribute('uv', new BufferAttribute(this.layout.uvs, 2));
    // Never culled, wherever a result takes the vertices.
    this.geometry.boundingSphere = new Sphere(new Vector3(), Infinity);

    const isCloud = triangles.length === 0;
    this.clay = new Shading(this.uniforms, isCloud);
    this.materials = this.layout.batches.map(({ material, start, count }, index) => {
      this.geometry.addGroup(start, count, index);
      return new Shading(this.uniforms, false, looks?.materials[material]);
    });
    // Fainter on a dense mesh, which its wires would otherwise black out.
    const opacity = MathUtils.clamp(40 / Math.sqrt(triangles.length / 3), 0.06, 0.35);
    this.wires = new Mesh(
      this.geometry,
      new MeshBasicMaterial({ color: 0x2a1c18, wireframe: true, transparent: true, opacity }),
    );
    this.surface = isCloud ? new Points(this.geometry, this.clay) : new Mesh(this.geometry, this.clay);
    this.object.add(this.surface);
    if (isCloud) return;
    this.geometry.setIndex(new BufferAttribute(this.layout.corners, 1));
    this.object.add(this.wires);
  }

  setPositions(positions: Float32Array): void {
    const atRest = positions === this.model.positions;
    if (atRest && positions === this.shown) return;
    this.shown = positions;
    this.space.allToScene(positions, this.points);
    this.isStale = true;
    this.picker.pointsMoved(atRest);
  }

  setOptions({ wireframe, smooth, clay }: ViewOptions): void {
    this.wires.visible = wireframe;
    this.uniforms.faceted.value = !smooth;
    this.uniforms.isClay.value = clay || !(this.model.looks ?? this.model.colours);
    this.surface.material = clay || this.materials.length === 0 ? this.clay : this.materials;
  }

  setHeat(heat: Heat | null): void {
    this.uniforms.heatScale.value = heat ? 1 / heat.top : 0;
    if (heat) this.setAttribute('heat', heat.values, 1);
  }

  setBrush(brush: Brush | null): void {
    const { brush: ring, mirroredBrush: mirroredRing } = this.uniforms;
    ring.value.w = mirroredRing.value.w = 0;
    if (!brush) return;
    const radius = brush.radius / this.space.size;
    const centre = this.picker.pointAsShown(brush.spot);
    ring.value.set(...centre.toArray(), radius);
    const twin = brush.mirror ? this.picker.mirrorSpot(brush.spot) : null;
    if (twin) mirroredRing.value.set(...this.picker.pointAsShown(twin).toArray(), radius);
  }

  /** Does the work that only drawing needs, once a frame however many results arrived. */
  prepare(): void {
    if (!this.isStale) return;
    smoothNormals(this.points, this.model.triangles, this.first, this.normals);
    this.setAttribute('position', this.points, 3);
    this.setAttribute('normal', this.normals, 3);
    this.isStale = false;
  }

  dispose(): void {
    this.object.removeFromParent();
    for (const held of [this.geometry, this.clay, this.wires.material, ...this.materials]) held.dispose();
  }

  /** `values` has `width` numbers for each of the model's vertices. Bytes stand for 0 to 1. */
  private setAttribute(name: string, values: Float32Array | Uint8Array, width: number): void {
    const { copies } = this.layout;
    if (!this.geometry.hasAttribute(name)) {
      const length = values.length + width * copies.length;
      const isBytes = values instanceof Uint8Array;
      const array = isBytes ? new Uint8Array(length) : new Float32Array(length);
      this.geometry.setAttribute(name, new BufferAttribute(array, width, isBytes));
    }
    const attribute = this.geometry.getAttribute(name);
    attribute.array.set(values);
    copies.forEach((vertex, copy) =>
      attribute.array.copyWithin(values.length + width * copy, width * vertex, width * (vertex + 1)),
    );
    attribute.needsUpdate = true;
  }
}
