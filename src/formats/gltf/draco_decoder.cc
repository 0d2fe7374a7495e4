#include "formats/gltf/draco_decoder.h"

#include <cstring>
#include <draco/compression/mesh/mesh_edgebreaker_decoder.h>
#include <draco/compression/mesh/mesh_sequential_decoder.h>
#include <draco/core/varint_decoding.h>
#include <type_traits>

thread_local size_t fw_draco_largest_allocation = SIZE_MAX;

struct fw_draco_mesh : draco::Mesh {};

namespace {

/* Generous estimates of the decoder's memory, in bytes. */
constexpr size_t FOR_TABLES = 8 << 20, PER_STREAM_BYTE = 16;
constexpr size_t PER_TRIANGLE = 128, PER_SEAMED_TRIANGLE = 64, PER_POINT = 32, PER_NUMBER = 16;

struct admission {
    fw_draco_gate *gate;
    void *self;
    size_t granted;
    bool is_refused;

    bool ask(size_t points, size_t triangles, size_t memory) {
        is_refused = !gate(self, points, triangles, memory);
        fw_draco_largest_allocation = granted += memory;
        return !is_refused;
    }
};

/* Draco allocates whatever a stream's counts ask for, so this reads them first. */
template <class Decoder> struct gated : Decoder {
    admission &entry;
    explicit gated(admission &given) : entry(given) {
    }

    bool read_count(draco::DecoderBuffer &ahead, uint16_t first_with_varints, uint32_t &count) {
        return this->bitstream_version() < first_with_varints ? ahead.Decode(&count)
                                                              : draco::DecodeVarint(&count, &ahead);
    }

    bool DecodeConnectivity() override {
        constexpr uint16_t V2_0 = DRACO_BITSTREAM_VERSION(2, 0), V2_2 = DRACO_BITSTREAM_VERSION(2, 2);
        draco::DecoderBuffer ahead;
        ahead.Init(this->buffer()->data_head(), static_cast<size_t>(this->buffer()->remaining_size()));
        uint32_t points = 0, triangles = 0;
        uint8_t seamed_attributes = 0;
        bool is_read = std::is_same_v<Decoder, draco::MeshSequentialDecoder>
                           ? read_count(ahead, V2_2, triangles) && read_count(ahead, V2_2, points)
                           : (this->bitstream_version() >= V2_2 || read_count(ahead, V2_0, points)) &&
                                 read_count(ahead, V2_0, points) && read_count(ahead, V2_0, triangles) &&
                                 ahead.Decode(&seamed_attributes);
        size_t memory = triangles * (PER_TRIANGLE + seamed_attributes * PER_SEAMED_TRIANGLE) + points * PER_POINT;
        return is_read && entry.ask(0, triangles, memory) && Decoder::DecodeConnectivity();
    }

    bool DecodeAllAttributes() override {
        const draco::Mesh &shape = *this->mesh();
        size_t per_point = 0;
        for (int i = 0; i < shape.num_attributes(); i++)
            per_point += PER_POINT + shape.attribute(i)->num_components() * PER_NUMBER;
        return entry.ask(shape.num_points(), 0, shape.num_points() * per_point) && Decoder::DecodeAllAttributes();
    }
};

fw_draco_status decode(const char *data, size_t size, admission &entry, fw_draco_mesh **result) {
    draco::DecoderBuffer stream;
    draco::DracoHeader header;
    stream.Init(data, size);
    if (!draco::PointCloudDecoder::DecodeHeader(&stream, &header).ok())
        return FW_DRACO_DAMAGED;
    if (header.encoder_type != draco::TRIANGULAR_MESH || header.encoder_method > draco::MESH_EDGEBREAKER_ENCODING)
        return FW_DRACO_UNSUPPORTED;
    if (!entry.ask(0, 0, FOR_TABLES + size * PER_STREAM_BYTE))
        return FW_DRACO_REFUSED;

    auto mesh = std::make_unique<fw_draco_mesh>();
    draco::DecoderOptions options;
    stream.Init(data, size);
    draco::Status status = header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING
                               ? gated<draco::MeshSequentialDecoder>(entry).Decode(options, &stream, mesh.get())
                               : gated<draco::MeshEdgebreakerDecoder>(entry).Decode(options, &stream, mesh.get());
    if (entry.is_refused)
        return FW_DRACO_REFUSED;
    if (!status.ok())
        return status.code() == draco::Status::UNKNOWN_VERSION ? FW_DRACO_UNSUPPORTED : FW_DRACO_DAMAGED;
    *result = mesh.release();
    return FW_DRACO_OK;
}

template <class Number> bool read_as(const draco::PointAttribute &attribute, size_t count, size_t stride, char *out) {
    if (!attribute.is_mapping_identity() && attribute.indices_map_size() < count)
        return false;
    for (uint32_t point = 0; point < count; point++) {
        draco::AttributeValueIndex value = attribute.mapped_index(draco::PointIndex(point));
        if (value.value() >= attribute.size() ||
            !attribute.ConvertValue(value, reinterpret_cast<Number *>(out + point * stride)))
            return false;
    }
    return true;
}

} // namespace

fw_draco_status fw_draco_decode(const char *data, size_t size, fw_draco_gate *gate, void *self, fw_draco_mesh **mesh) {
    admission entry = {gate, self, 0, false};
    fw_draco_status status = FW_DRACO_DAMAGED;
    try {
        status = decode(data, size, entry, mesh);
    } catch (const std::bad_array_new_length &) { /* from draco_heap.cc */
        status = FW_DRACO_DAMAGED;
    } catch (const std::bad_alloc &) {
        status = FW_DRACO_NO_MEMORY;
    } catch (...) { /* such as a length_error, from a count that no container can have */
        status = FW_DRACO_DAMAGED;
    }
    fw_draco_largest_allocation = SIZE_MAX;
    return status;
}

void fw_draco_release(void *mesh) {
    delete static_cast<fw_draco_mesh *>(mesh);
}

size_t fw_draco_point_count(const fw_draco_mesh *mesh) {
    return mesh->num_points();
}

size_t fw_draco_triangle_count(const fw_draco_mesh *mesh) {
    return mesh->num_faces();
}

bool fw_draco_read_corners(const fw_draco_mesh *mesh, size_t size, char *out) {
    for (uint32_t face = 0; face < mesh->num_faces(); face++) {
        for (draco::PointIndex corner : mesh->face(draco::FaceIndex(face))) {
            uint32_t point = corner.value();
            if (point >= mesh->num_points())
                return false;
            std::memcpy(out, &point, size);
            out += size;
        }
    }
    return true;
}

bool fw_draco_read_attribute(const fw_draco_mesh *mesh, uint32_t id, size_t component, size_t width, size_t stride,
                             char *out) {
    /* In the order of glTF's component types, from 5120. */
    static constexpr decltype(&read_as<float>) READERS[] = {read_as<int8_t>,   read_as<uint8_t>, read_as<int16_t>,
                                                            read_as<uint16_t>, read_as<int32_t>, read_as<uint32_t>,
                                                            read_as<float>};
    const draco::PointAttribute *attribute = mesh->GetAttributeByUniqueId(id);
    return attribute && attribute->buffer() && static_cast<size_t>(attribute->num_components()) == width &&
           READERS[component - 5120](*attribute, mesh->num_points(), stride, out);
}
