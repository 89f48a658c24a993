/* NVIDIA's libcuda.so.1, as far as set-up asks. MOCK_CUDA is its version, such as 12040, and
 * MOCK_CARD the compute capability of its one card, such as 89, or 0 for no card. */
#include <stdlib.h>

enum { kNoDevice = 100, kCapabilityMajor = 75 };

static int number(const char* name) {
  const char* text = getenv(name);
  return text ? (int)strtol(text, NULL, 10) : 0;
}

int cuDriverGetVersion(int* version) {
  *version = number("MOCK_CUDA");
  return 0;
}

int cuInit(unsigned flags) { return flags == 0 && number("MOCK_CARD") ? 0 : kNoDevice; }

int cuDeviceGetCount(int* count) {
  *count = 1;
  return 0;
}

int cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  *value = attribute == kCapabilityMajor ? number("MOCK_CARD") / 10 : number("MOCK_CARD") % 10;
  return device;
}
