#include "http/exchange.h"

void fw_exchange_drop_body(fw_exchange *self) {
    fw_buffer_release(&self->body);
    self->shared->declared_bytes -= self->declared;
    self->declared = 0;
}

void fw_exchange_release(fw_exchange *self) {
    fw_buffer_release(&self->outflow.current);
    fw_buffer_release(&self->outflow.next);
    fw_reply_release(&self->reply);
    fw_exchange_drop_body(self);
    fw_arena_release(&self->arena);
    fw_block_free(self);
}
