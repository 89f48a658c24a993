/* Included first in each source of a plug-in that is built again to be followed. */
#ifndef __ASSEMBLER__
#ifdef __cplusplus
extern "C" {
#endif
/* The runner has it. */
__attribute__((visibility("default"))) void pqbatch_declassify(const void* bytes,
                                                               __SIZE_TYPE__ size);
#ifdef __cplusplus
}
#endif
#define PQBATCH_DECLASSIFY pqbatch_declassify
#endif
