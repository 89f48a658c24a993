/* A program that prints what an adapter says of each of its schemes, with tabs between. */
#include <pqbatch/adapter.h>
#include <stdio.h>
#include <stdlib.h>

void pqbatch_random(uint8_t* out, size_t length) {
  (void)out, (void)length;
  abort(); /* only an operation may draw */
}

static const char* text(const char* given) { return given != NULL ? given : ""; }

int main(void) {
  for (size_t index = 0;; ++index) {
    pqbatch_scheme s = {0};
    if (!adapter_open(index, &s)) {
      return 0;
    }
    printf("scheme\t%s\t%s\t%s\t%zu\t%u\t%u\t%zu\t%zu\t%zu\t%zu\t%zu\n", text(s.name),
           text(s.library), text(s.version), index, s.kind, s.abilities, s.pk_bytes, s.sk_bytes,
           s.ct_bytes, s.ss_bytes, s.sig_bytes);
  }
}
