#include "batching/gpu/runtime.h"

#include <cstdio>
#include <cstring>

namespace pqbatch::gpu {
namespace {

constexpr int kOldestMajor = 8;  // cmake/Cuda.cmake builds for sm_80 and later

void report(cudaError_t status, const char* call) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(status));
  }
}

std::string dotted(int major, int minor) {
  return std::to_string(major) + "." + std::to_string(minor);
}

Card find_card() {
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "cudaDriverGetVersion");
  if (driver == 0) {
    throw Unavailable("no CUDA card: no NVIDIA driver is installed");
  }
  const std::string driver_name = "driver for CUDA " + dotted(driver / 1000, driver % 1000 / 10);
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    throw Unavailable("no CUDA card: " + std::string(cudaGetErrorString(status)) + " (" +
                      driver_name + ")");
  }
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0), "cudaGetDeviceProperties");
  const std::string name = properties.name;
  const std::string capability = "compute capability " + dotted(properties.major, properties.minor);
  if (properties.major < kOldestMajor) {
    throw Unavailable("no CUDA card that is new enough: " + name + " has " + capability +
                      ", and the kernels need " + dotted(kOldestMajor, 0));
  }
  return {name + ", " + std::to_string(properties.multiProcessorCount) + " SMs, " + driver_name,
          static_cast<unsigned>(properties.multiProcessorCount)};
}

}  // namespace

void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) {
    return;
  }
  const std::string message = std::string(call) + ": " + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation || status == cudaErrorDevicesUnavailable) {
    throw Unavailable(message);
  }
  throw std::runtime_error(message);
}

const Card& card() {
  static const Card found = find_card();
  return found;
}

void Release::operator()(cudaStream_t stream) const {
  report(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
  report(cudaStreamDestroy(stream), "cudaStreamDestroy");
}

void Release::operator()(cudaEvent_t event) const {
  report(cudaEventDestroy(event), "cudaEventDestroy");
}

Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
  return Stream(stream);
}

Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "cudaEventCreate");
  return Event(event);
}

void Buffer::reserve(std::size_t bytes) {
  if (bytes <= bytes_) {
    return;
  }
  release();
  void* fresh = nullptr;
  if (place_ == Place::kDevice) {
    check(cudaMalloc(&fresh, bytes), "cudaMalloc");
  } else {
    check(cudaMallocHost(&fresh, bytes), "cudaMallocHost");
  }
  data_ = fresh;
  bytes_ = bytes;
}

void Buffer::release() {
  if (data_ == nullptr) {
    return;
  }
  if (place_ == Place::kDevice) {
    report(cudaMemset(data_, 0, bytes_), "cudaMemset");
    report(cudaStreamSynchronize(nullptr), "cudaStreamSynchronize");  // cudaMemset may not wait
    report(cudaFree(data_), "cudaFree");
  } else {
    std::memset(data_, 0, bytes_);
    report(cudaFreeHost(data_), "cudaFreeHost");
  }
  data_ = nullptr;
  bytes_ = 0;
}

}  // namespace pqbatch::gpu
