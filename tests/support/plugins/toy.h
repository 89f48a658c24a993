/* What the toy plug-ins share. Their "hash" only mixes; tests/models/toy.py has the same. */
#ifndef PQBATCH_TESTS_TOY_H
#define PQBATCH_TESTS_TOY_H

#include <pqbatch/plugin.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define FIELD(name, size, flags) {sizeof(pqbatch_field), flags, name, size}
#define INPUTS(fields) .inputs = (fields), .input_count = COUNT(fields)
#define OUTPUTS(fields) .outputs = (fields), .output_count = COUNT(fields)
#define OPERATION(title, function) \
  .struct_size = sizeof(pqbatch_operation), .name = (title), .run = (function)
#define IMPLEMENTATION(of, title, table)                                             \
  .struct_size = sizeof(pqbatch_implementation), .primitive = (of), .name = (title), \
  .operations = (table), .operation_count = COUNT(table)

#ifndef ABI_MAJOR
#define ABI_MAJOR PQBATCH_ABI_MAJOR
#endif
#define ENTRY(table)                                                                       \
  const pqbatch_plugin* pqbatch_plugin_entry(void) {                                       \
    static const pqbatch_plugin plugin = {ABI_MAJOR, sizeof plugin, "=cc <b>1</b>", "-O2", \
                                          NULL,      (table),       COUNT(table)};         \
    return &plugin;                                                                        \
  }

enum { WORD = 8, LANES = 4 };

static inline uint8_t* at(const pqbatch_column* column, size_t item) {
  return column->data + item * column->stride;
}

static inline uint64_t get(const pqbatch_column* column, size_t item) {
  uint64_t word = 0;
  memcpy(&word, at(column, item), WORD);
  return word;
}

static inline void put(const pqbatch_column* column, size_t item, uint64_t word) {
  memcpy(at(column, item), &word, WORD);
}

static inline uint64_t draw(const pqbatch_call* call, size_t item) {
  uint64_t word = 0;
  call->random(call->random_source, item, (uint8_t*)&word, WORD);
  return word;
}

static inline uint64_t mix(uint64_t a, uint64_t b) {
  const uint64_t product = (a ^ (b << 7 | b >> 57)) * 0xd6e8feb86659fd93;
  return product ^ (product >> 32);
}

#endif
