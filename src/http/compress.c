#include "http/compress.h"

#include <netinet/in.h>

#include "base/text.h"
#include "service/fields/accept.h"

/* Less fits in one packet anyway. */
#define MIN_PACKED_BODY FW_KIB

#define UNLISTED (-1.0)

fw_coding_wishes fw_no_coding_wishes(void) {
    return (fw_coding_wishes){.quality = {UNLISTED, UNLISTED, UNLISTED}, .other_quality = UNLISTED};
}

void fw_add_coding_wishes(fw_coding_wishes *self, const char *value) {
    for (fw_bytes rest = fw_bytes_of(value); rest.size > 0;) {
        fw_bytes parameters = fw_next_piece(&rest, ',');
        fw_bytes name = fw_trim(fw_next_piece(&parameters, ';'));
        fw_coding coding = FW_CODING_IDENTITY;
        if (fw_find_coding(name, &coding))
            self->quality[coding] = fw_quality_of(parameters);
        else if (fw_equals_ignoring_case(name, "*"))
            self->other_quality = fw_quality_of(parameters);
        self->is_stock |= fw_equals_ignoring_case(name, "deflate");
    }
}

static enum MHD_Result read_wishes(void *wishes, enum MHD_ValueKind kind, const char *header, const char *value) {
    (void)kind;
    if (fw_equals_ignoring_case(fw_bytes_of(header), MHD_HTTP_HEADER_ACCEPT_ENCODING))
        fw_add_coding_wishes(wishes, value);
    return MHD_YES;
}

static double wish_for(const fw_coding_wishes *self, fw_coding coding) {
    return self->quality[coding] == UNLISTED ? self->other_quality : self->quality[coding];
}

fw_coding fw_favourite_coding(const fw_coding_wishes *self) {
    fw_coding best = FW_CODING_IDENTITY;
    for (fw_coding coding = FW_CODING_GZIP; coding < FW_CODING_COUNT; coding++)
        if (wish_for(self, coding) > 0 && wish_for(self, coding) >= wish_for(self, best))
            best = coding;
    return best;
}

static bool is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    const struct in6_addr *host = &((const struct sockaddr_in6 *)address)->sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(host) || (IN6_IS_ADDR_V4MAPPED(host) && host->s6_addr[12] == IN_LOOPBACKNET);
}

/* A proxy on this machine speaks for a client that may be far away. */
static bool is_local(const fw_exchange *exchange) {
    return is_loopback(
               MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr) &&
           !fw_exchange_header(exchange, MHD_HTTP_HEADER_FORWARDED) && !fw_exchange_header(exchange, "X-Forwarded-For");
}

/* Raw floats and archives hardly shrink, and on loopback packing takes longer than the sending that it saves. */
static bool is_worth_trying(const fw_exchange *exchange, const fw_coding_wishes *asked) {
    static const char *const DENSE_TYPES[] = {"application/octet-stream", "application/zip", NULL};
    const fw_reply *reply = &exchange->reply;
    return reply->body.size >= MIN_PACKED_BODY && fw_find_word(DENSE_TYPES, fw_bytes_of(reply->media_type)) < 0 &&
           !(asked->is_stock && is_local(exchange));
}

void fw_compress_reply(fw_exchange *exchange) {
    fw_buffer *body = &exchange->reply.body;
    fw_coding_wishes asked = fw_no_coding_wishes();
    MHD_get_connection_values(exchange->connection, MHD_HEADER_KIND, read_wishes, &asked);
    fw_coding coding = fw_favourite_coding(&asked);
    bool is_demanded = wish_for(&asked, FW_CODING_IDENTITY) == 0;
    if (coding == FW_CODING_IDENTITY || body->size == 0 || !(is_demanded || is_worth_trying(exchange, &asked)))
        return;
    if (fw_try_pack(&exchange->ctx, coding, is_demanded ? SIZE_MAX : body->size - body->size / 10, body))
        exchange->reply_coding = coding;
}
