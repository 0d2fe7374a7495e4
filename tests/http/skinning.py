"""Poses a GLB as a viewer does, independently of the server."""

import numpy as np
from gltf_files import Glb
from scipy.spatial.transform import Rotation


def matrix_of(node):
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat(node.get("rotation", [0, 0, 0, 1])).as_matrix() * node.get("scale", [1, 1, 1])
    matrix[:3, 3] = node.get("translation", [0, 0, 0])
    return matrix


def carry(matrix, points):
    """`matrix` is one for all points, or one for each."""
    return np.einsum("...ij,...j->...i", matrix[..., :3, :3], points) + matrix[..., :3, 3]


class Rig(Glb):
    def values(self, index):
        values = self.accessor(index)
        if self.json["accessors"][index].get("normalized"):
            return np.maximum(values / np.iinfo(values.dtype).max, -1)
        return values.astype(float)

    def worlds(self, key=None):
        """Each node's matrix, at rest or at a key of the first animation."""
        nodes = [dict(node) for node in self.json["nodes"]]
        for channel in self.json["animations"][0]["channels"] if key is not None else []:
            sampler = self.json["animations"][0]["samplers"][channel["sampler"]]
            row = 3 * key + 1 if sampler.get("interpolation") == "CUBICSPLINE" else key
            nodes[channel["target"]["node"]][channel["target"]["path"]] = self.values(sampler["output"])[row]
        parents = {child: index for index, node in enumerate(nodes) for child in node.get("children", [])}

        def world(index):
            return (world(parents[index]) if index in parents else np.eye(4)) @ matrix_of(nodes[index])

        return np.array([world(index) for index in range(len(nodes))])

    def joints(self):
        names = [node.get("name") for node in self.json["nodes"]]
        places = self.worlds()[:, :3, 3]
        return {names[joint]: places[joint] for skin in self.json["skins"] for joint in skin["joints"]}

    def skin_matrices(self, skin, attributes, worlds):
        binds = self.values(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        sets = range(sum(name.startswith("JOINTS_") for name in attributes))
        joints = np.hstack([self.accessor(attributes[f"JOINTS_{n}"]) for n in sets])
        weights = np.hstack([self.values(attributes[f"WEIGHTS_{n}"]) for n in sets])
        weights /= weights.sum(axis=1, keepdims=True)
        return np.einsum("vk,vkij->vij", weights, (worlds[skin["joints"]] @ binds)[joints])

    def points(self, key=None, nodes=None, target=None):
        """The vertices of these nodes, or of all, in the world; with `target`, that morph target is on."""
        worlds, parts = self.worlds(key), []
        for index, node in enumerate(self.json["nodes"]):
            if "mesh" not in node or (nodes is not None and index not in nodes):
                continue
            primitives = self.json["meshes"][node["mesh"]]["primitives"]
            for primitive in {each["attributes"]["POSITION"]: each for each in primitives}.values():
                attributes, matrix = primitive["attributes"], worlds[index]
                points = self.values(attributes["POSITION"])
                if target is not None and "targets" in primitive:
                    points += self.values(primitive["targets"][target]["POSITION"])
                if "skin" in node:
                    matrix = self.skin_matrices(self.json["skins"][node["skin"]], attributes, worlds)
                parts.append(carry(matrix, points))
        return np.vstack(parts)
