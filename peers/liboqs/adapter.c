/* Every KEM and stateless signature of liboqs. Its keys are always bytes, so none is loaded. */
#include <oqs/oqs.h>
#include <pqbatch/adapter.h>
#include <string.h>

/* liboqs tells what it found of the processor, and not which code a scheme then takes. */
static const char* backend(void) {
#ifndef OQS_DIST_BUILD
  return "built for the processor " OQS_OPT_TARGET;
#else
  return OQS_CPU_has_extension(OQS_CPU_EXT_AVX512)     ? "dispatching, found AVX-512"
         : OQS_CPU_has_extension(OQS_CPU_EXT_AVX2)     ? "dispatching, found AVX2"
         : OQS_CPU_has_extension(OQS_CPU_EXT_ARM_NEON) ? "dispatching, found NEON"
                                                       : "dispatching, found no vector unit";
#endif
}

static void open_kem(const OQS_KEM* kem, pqbatch_scheme* scheme) {
  scheme->handle = kem;
  if (kem != NULL) {
    scheme->kind = PQBATCH_KIND_KEM;
    scheme->pk_bytes = kem->length_public_key;
    scheme->sk_bytes = kem->length_secret_key;
    scheme->ct_bytes = kem->length_ciphertext;
    scheme->ss_bytes = kem->length_shared_secret;
  }
}

static void open_signer(const OQS_SIG* signer, pqbatch_scheme* scheme) {
  scheme->handle = signer;
  /* The -extmu forms sign a digest of 64 bytes and no message, so the check would fail them. */
  if (signer != NULL && strstr(scheme->name, "-extmu") == NULL) {
    scheme->kind = PQBATCH_KIND_SIGNATURE;
    scheme->abilities = signer->sig_with_ctx_support ? PQBATCH_TAKES_CONTEXT : 0;
    scheme->pk_bytes = signer->length_public_key;
    scheme->sk_bytes = signer->length_secret_key;
    scheme->sig_bytes = signer->length_signature;
  }
}

bool adapter_open(size_t index, pqbatch_scheme* scheme) {
  const size_t kems = OQS_KEM_alg_count();
  if (index >= kems + OQS_SIG_alg_count()) {
    return false;
  }
  OQS_init();
  OQS_randombytes_custom_algorithm(pqbatch_random);
  scheme->library = "liboqs";
  scheme->version = OQS_version();
  scheme->backend = backend();
  if (index < kems) {
    open_kem(OQS_KEM_new(scheme->name = OQS_KEM_alg_identifier(index)), scheme);
  } else {
    open_signer(OQS_SIG_new(scheme->name = OQS_SIG_alg_identifier(index - kems)), scheme);
  }
  return true;
}

bool adapter_keygen(pqbatch_item* item) {
  const void* scheme = item->scheme->handle;
  return (item->scheme->kind == PQBATCH_KIND_KEM
              ? OQS_KEM_keypair(scheme, item->pk, item->sk)
              : OQS_SIG_keypair(scheme, item->pk, item->sk)) == OQS_SUCCESS;
}

bool adapter_encaps(pqbatch_item* item) {
  return OQS_KEM_encaps(item->scheme->handle, item->ct, item->ss, item->pk) == OQS_SUCCESS;
}

bool adapter_decaps(pqbatch_item* item) {
  return OQS_KEM_decaps(item->scheme->handle, item->ss, item->ct, item->sk) == OQS_SUCCESS;
}

bool adapter_sign(pqbatch_item* item) {
  const OQS_SIG* signer = item->scheme->handle;
  if (item->context == NULL) {
    return OQS_SIG_sign(signer, item->sig, &item->sig_bytes, item->msg, item->msg_bytes,
                        item->sk) == OQS_SUCCESS;
  }
  return OQS_SIG_sign_with_ctx_str(signer, item->sig, &item->sig_bytes, item->msg, item->msg_bytes,
                                   item->context, item->context_bytes, item->sk) == OQS_SUCCESS;
}

bool adapter_verify(pqbatch_item* item) {
  const OQS_SIG* signer = item->scheme->handle;
  if (item->context == NULL) {
    return OQS_SIG_verify(signer, item->msg, item->msg_bytes, item->sig, item->sig_bytes,
                          item->pk) == OQS_SUCCESS;
  }
  return OQS_SIG_verify_with_ctx_str(signer, item->msg, item->msg_bytes, item->sig, item->sig_bytes,
                                     item->context, item->context_bytes, item->pk) == OQS_SUCCESS;
}
