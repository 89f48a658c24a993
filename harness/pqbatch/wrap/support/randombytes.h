#pragma once
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef SUPERCOP
void randombytes(unsigned char* out, unsigned long long length);
#else
int randombytes(uint8_t* out, size_t length);
#endif
#ifdef __cplusplus
}
#endif
