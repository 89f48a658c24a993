/* The plug-in interface: all that the harness and an implementation share.
 *
 * A plug-in is a shared object that exports pqbatch_plugin_entry(). The harness calls that before
 * it knows what the CPU can do, so the entry, its descriptors and any static constructor must use
 * baseline instructions only. Everything else is called only where `cpu_features` are present.
 *
 * Within one major version structs only grow at the end, and a member that an older plug-in lacks
 * reads as zero. Set each struct_size to sizeof the struct; arrays are stepped by that of their
 * first element. Descriptors and their strings live as long as the plug-in is loaded.
 * Names are 1 to 64 of [a-z0-9._-], starting with a letter or digit. */
#ifndef PQBATCH_PLUGIN_H
#define PQBATCH_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PQBATCH_ABI_MAJOR 1

/* A kind fixes the operations' names and fields, written here as inputs -> outputs.
 * OP-samekey has the fields of OP, with the key marked PQBATCH_FIELD_SHARED. Both start from the
 * key's bytes. OP-loaded has the fields of OP too, but its untimed `load` imports each key. */
enum {
  /* keygen -> pk sk;  encaps: pk -> ct ss;  decaps: sk ct -> ss */
  PQBATCH_KIND_KEM = 1,
  /* keygen -> pk sk;  sign: sk msg -> sig;  verify: pk msg sig -> (status alone).
   * Where NIST's signed message is not sig followed by msg, add the untimed
   * sign-attached: sk msg -> sm */
  PQBATCH_KIND_SIGNATURE = 2,
  /* keygen-a -> pk_a sk_a;  keygen-b -> pk_b sk_b;
   * agree-a: sk_a pk_b -> ss;  agree-b: sk_b pk_a -> ss */
  PQBATCH_KIND_KEY_AGREEMENT = 3,
  /* Any operations. An input that no earlier operation outputs is filled with arbitrary bytes. */
  PQBATCH_KIND_MAP = 4
};

/* Results of the callbacks, and statuses of items. */
enum {
  PQBATCH_OK = 0,
  PQBATCH_REJECTED = 1,    /* item: an invalid signature, ciphertext or key */
  PQBATCH_ERROR = 2,       /* item: a request outside the scheme's limits; callback: it failed */
  PQBATCH_UNAVAILABLE = 3, /* create: cannot run here, so the case is skipped and not failed */
};

enum {
  PQBATCH_FIELD_SECRET = 1,   /* timing must not depend on its contents */
  PQBATCH_FIELD_SHARED = 2,   /* an input with one value for the whole batch: its stride is 0 */
  PQBATCH_FIELD_VARIABLE = 4, /* has a length per item, and `size` is not a fixed length */
  PQBATCH_FIELD_SEED = 8      /* sk is the random bytes that keygen drew, in one request */
};

typedef struct pqbatch_field {
  uint32_t struct_size;
  uint32_t flags;
  const char* name;
  /* Bytes per item. For a variable output, the most it takes; sm gets the message's length more.
   * For a variable input, the usual length (0 if none): expect any other too. */
  size_t size;
} pqbatch_field;

/* One field of every item. Item i is at data + i * stride, with no alignment. This never grows. */
typedef struct pqbatch_column {
  uint8_t* data; /* inputs must be left as they are */
  size_t stride;
  size_t capacity; /* bytes that belong to each item; what lies between items is off limits */
  size_t* lengths; /* variable fields only, else NULL: given for inputs, to be set for outputs */
} pqbatch_column;

typedef struct pqbatch_call {
  uint32_t struct_size;
  size_t count;                  /* items, at least 1; any number, whatever the lanes */
  const pqbatch_column* inputs;  /* in the order of the operation's fields */
  const pqbatch_column* outputs; /* of an item that is not PQBATCH_OK, any bytes may be left */
  int32_t* status;               /* one per item, each to be set */
  const int64_t* knobs;          /* in the order of the implementation's knobs */
  /* The only source of randomness. Each item has a stream of its own, so items may draw in any
   * order, but each must make the requests its scheme specifies: NIST's generator rekeys after
   * every one. Call it from the thread that called run. */
  void (*random)(void* source, size_t item, uint8_t* out, size_t length);
  void* random_source;
  uint64_t device_ns; /* 0 on entry; a device plug-in may set it to its kernels' time */
} pqbatch_call;

enum {
  /* Items share work though no field is shared, so the gain may exceed the lanes. */
  PQBATCH_OPERATION_SHARES_WORK = 1,
  /* Serves known-answer files only, and is left out of timed runs. */
  PQBATCH_OPERATION_UNTIMED = 2,
  /* An item takes seconds, so the harness waits longer before it calls the plug-in hung. */
  PQBATCH_OPERATION_SLOW = 4,
  /* It calls single-item code once for each item, so by default only batch 1 is timed. */
  PQBATCH_OPERATION_LOOP = 8
};

typedef struct pqbatch_operation {
  uint32_t struct_size;
  uint32_t flags;
  const char* name;
  const pqbatch_field* inputs;
  size_t input_count;
  const pqbatch_field* outputs;
  size_t output_count;
  size_t max_batch; /* 0: no limit of its own */
  /* Does the whole job, device copies included, and returns when it is done. This is what is
   * timed. Several threads may be in it at once, each with its own state; 64 MiB of stack each. */
  int (*run)(void* state, pqbatch_call* call);
  /* Optional, as a pair, and untimed; they convert and do nothing else. Each run is then preceded
   * by load, which takes the inputs into the state in a native form, and followed by store, which
   * writes the outputs from it. All three get the same call. So that many runs can be timed
   * together, a thread then has up to 64 states for each case. */
  int (*load)(void* state, pqbatch_call* call);
  int (*store)(void* state, pqbatch_call* call);
} pqbatch_operation;

enum {
  /* Values other than the default give other outputs, so known answers do not apply to them. */
  PQBATCH_KNOB_CHANGES_OUTPUT = 1
};

/* A tunable. A baseline or reference with a knob of the same name is given the same setting. */
typedef struct pqbatch_knob {
  uint32_t struct_size;
  uint32_t flags;
  const char* name;
  const char* help;
  const char* const* choices; /* names of the values 0 to maximum; NULL for a plain integer */
  int64_t minimum;
  int64_t maximum;
  int64_t default_value;
} pqbatch_knob;

typedef struct pqbatch_setup {
  uint32_t struct_size;
  const pqbatch_operation* operation;
  size_t max_count; /* no call on this state has more items */
  const int64_t* knobs;
  /* Where create says, as a C string, why it did not return PQBATCH_OK. If it did, it may say what
   * it chose (a card, a driver, a launch shape), and the run records that. */
  char* reason;
  size_t reason_capacity;
} pqbatch_setup;

enum {
  /* No branch, address or division depends on a secret field or on the randomness. A knob's choice
   * whose name ends in -vartime withdraws the claim. */
  PQBATCH_CLAIMS_CONSTANT_TIME = 1,
  /* It imitates other hardware: it is checked like any other, and never timed. */
  PQBATCH_EMULATED = 2,
  /* Its source marks values as public with PQBATCH_DECLASSIFY, which this build leaves out. So its
   * secrets are followed in another build; see docs/check-your-code.md. */
  PQBATCH_DECLASSIFIES = 4,
  /* Its stacks and heap belong to a language's runtime, as in Go, so `profile` cannot see them. */
  PQBATCH_OWN_RUNTIME = 8
};

typedef struct pqbatch_implementation {
  uint32_t struct_size;
  uint32_t flags;
  const char* primitive;
  const char* name;
  uint32_t kind;
  uint32_t lanes;           /* items that are worked on side by side; 1 for single-item code */
  const char* cpu_features; /* as /proc/cpuinfo spells them, with spaces between; or NULL */
  const char* baseline;     /* the best single-item implementation of it; NULL for this one */
  /* The authors' SHA-256 of known-answer record 0 in hex, or NULL. It counts only for a primitive
   * that no primitives.toml gives a digest for. */
  const char* kat_sha256;
  const pqbatch_operation* operations;
  size_t operation_count;
  const pqbatch_knob* knobs;
  size_t knob_count;
  /* Optional, as a pair, and untimed. Without them the state is NULL. One thread uses a state at a
   * time, though not always the one that created it. */
  int (*create)(const pqbatch_setup* setup, void** state);
  void (*destroy)(void* state);
  /* The generator behind kat_sha256: NULL for NIST's, or "shake256" (PQClean's nistkat-rng). */
  const char* kat_generator;
  /* For a map whose outputs have an order or a range of their own, as an NTT's do: a name for that
   * form. Only implementations of one form are compared byte for byte. Otherwise NULL. */
  const char* form;
  const char* library; /* the name and version of the library that it calls, or NULL */
} pqbatch_implementation;

typedef struct pqbatch_plugin {
  uint32_t abi_major; /* PQBATCH_ABI_MAJOR; first in every version */
  uint32_t struct_size;
  const char* compiler; /* name and version */
  const char* flags;    /* those that the timed code was compiled with */
  const char* source;   /* where the code came from and its revision, or NULL */
  const pqbatch_implementation* implementations;
  size_t implementation_count;
} pqbatch_plugin;

__attribute__((visibility("default"))) const pqbatch_plugin* pqbatch_plugin_entry(void);

#ifdef __cplusplus
}
#endif

#endif /* PQBATCH_PLUGIN_H */
