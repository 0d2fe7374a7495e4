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
import type { Model } from '../core/model';
import { darkenCavities } from './cavities';
import { Clay } from './clay';
import type { Heat } from './heat';
import { firstAtSamePlace, smoothNormals } from './normals';
import { Picker } from './picker';
import { Space } from './space';
import { tintsOf } from './tints';
import type { Brush, ViewOptions } from './types';

/** One model in the scene, with everything that it holds on the GPU. */
export class Figure {
  readonly object = new Group();
  readonly space: Space;
  readonly picker: Picker;
  /** Of the box around the model at rest. */
  readonly extent: Vector3;
  private readonly geometry = new BufferGeometry();
  private readonly clay: Clay;
  private readonly wires: Mesh<BufferGeometry, MeshBasicMaterial>;
  private readonly points: Float32Array;
  private readonly normals: Float32Array;
  private readonly heat: Float32Array;
  private readonly first: Uint32Array;
  private shown: Float32Array;
  private normalsAreStale = false;

  constructor(readonly model: Model) {
    this.space = new Space(model);
    this.shown = model.positions;
    this.points = this.space.allToScene(this.shown, new Float32Array(this.shown.length));
    this.normals = new Float32Array(this.points.length);
    this.heat = new Float32Array(model.vertexCount);
    this.first = firstAtSamePlace(this.points);
    this.picker = new Picker(model.triangles, this.points, this.space);

    const isCloud = model.triangles.length === 0;
    const { colours, gaze } = tintsOf(model);
    smoothNormals(this.points, model.triangles, this.first, this.normals);
    if (!isCloud) darkenCavities(this.points, this.normals, model.triangles, colours);
    this.geometry
      .setAttribute('position', new BufferAttribute(this.points, 3))
      .setAttribute('normal', new BufferAttribute(this.normals, 3))
      .setAttribute('heat', new BufferAttribute(this.heat, 1))
      .setAttribute('tint', new BufferAttribute(colours, 4, true))
      .setAttribute('gaze', new BufferAttribute(gaze, 3));
    this.geometry.computeBoundingBox();
    this.extent = this.geometry.boundingBox?.getSize(new Vector3()) ?? new Vector3(1, 1, 1);
    // Never culled, wherever a result takes the vertices.
    this.geometry.boundingSphere = new Sphere(new Vector3(), Infinity);

    this.clay = new Clay(isCloud);
    // Fainter on a dense mesh, which its wires would otherwise black out.
    const opacity = MathUtils.clamp(40 / Math.sqrt(model.triangles.length / 3), 0.06, 0.35);
    this.wires = new Mesh(
      this.geometry,
      new MeshBasicMaterial({ color: 0x2a1c18, wireframe: true, transparent: true, opacity }),
    );
    if (isCloud) {
      this.object.add(new Points(this.geometry, this.clay));
    } else {
      this.geometry.setIndex(new BufferAttribute(model.triangles, 1));
      this.object.add(new Mesh(this.geometry, this.clay), this.wires);
    }
  }

  setPositions(positions: Float32Array): void {
    const atRest = positions === this.model.positions;
    if (atRest && positions === this.shown) return;
    this.shown = positions;
    this.space.allToScene(positions, this.points);
    this.geometry.getAttribute('position').needsUpdate = true;
    this.normalsAreStale = true;
    this.picker.pointsMoved(atRest);
  }

  setOptions(options: ViewOptions): void {
    this.wires.visible = options.wireframe;
    this.clay.uniforms.faceted.value = !options.smooth;
  }

  setHeat(heat: Heat | null): void {
    this.clay.uniforms.heatScale.value = heat ? 1 / heat.top : 0;
    if (!heat) return;
    this.heat.set(heat.values);
    this.geometry.getAttribute('heat').needsUpdate = true;
  }

  setBrush(brush: Brush | null): void {
    const { brush: ring, mirroredBrush: mirroredRing } = this.clay.uniforms;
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
    if (!this.normalsAreStale) return;
    smoothNormals(this.points, this.model.triangles, this.first, this.normals);
    this.geometry.getAttribute('normal').needsUpdate = true;
    this.normalsAreStale = false;
  }

  dispose(): void {
    this.object.removeFromParent();
    this.geometry.dispose();
    this.clay.dispose();
    this.wires.material.dispose();
  }
}
