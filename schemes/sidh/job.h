// What the descriptors see of a back end's kernels. Safe to include in baseline code.
#pragma once

#include <pqbatch/plugin.h>

#include "schemes/sidh/field/primes.h"
#include "schemes/sidh/options.h"

namespace pqbatch::sidh {

// One operation, with room for a batch. Only field operations have anything to load and store.
struct Job {
  Job() = default;
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  virtual ~Job() = default;

  virtual void load(pqbatch_call& /*call*/) {}
  virtual void run(pqbatch_call& call) = 0;
  virtual void store(pqbatch_call& /*call*/) {}
};

// Makes the job of setup.operation, for the caller to delete.
using MakeJob = Job*(const pqbatch_setup& setup, const Options& options);

template <class Prime>
struct FieldJobs {
  static MakeJob arithmetic, inversion;
};

template <class Prime>
struct IsogenyJobs {
  static MakeJob sidh, sike;
};

template <class Prime>
struct SignatureJobs {
  static MakeJob yoo;
};

#ifdef SIDH_EVERY_PRIME
#define SIDH_FOR_FIELD_PRIMES(EACH) \
  SIDH_FOR_SIDH_PRIMES(EACH) SIDH_FOR_SQISIGN_PRIMES(EACH) SIDH_FOR_PRIMES_BY_SIZE(EACH)
#else
#define SIDH_FOR_FIELD_PRIMES(EACH) SIDH_FOR_SIDH_PRIMES(EACH) SIDH_FOR_SQISIGN_PRIMES(EACH)
#endif
#define SIDH_FOR_SIGNATURE_PRIMES(EACH) EACH(434) EACH(751)

}  // namespace pqbatch::sidh
