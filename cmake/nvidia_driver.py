"""Asks NVIDIA's driver, if there is one, what it can run."""

import ctypes

_CAPABILITY_MAJOR, _CAPABILITY_MINOR = 75, 76  # of CUdevice_attribute


def _library() -> ctypes.CDLL | None:
    """The library, unlike /proc or nvidia-smi, is there in containers and under WSL too."""
    try:
        return ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None


def cuda_version() -> tuple[int, int] | None:
    """Return the newest CUDA that the driver knows. This is quick, and wakes no card."""
    driver, version = _library(), ctypes.c_int()
    if driver is None or driver.cuDriverGetVersion(ctypes.byref(version)) or not version.value:
        return None
    return version.value // 1000, version.value % 1000 // 10


def capabilities() -> list[int]:
    """Return each visible card's compute capability, such as 89. This can take seconds."""
    driver, count = _library(), ctypes.c_int()
    if driver is None or driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count)):
        return []
    found = []
    for ordinal in range(count.value):
        device, major, minor = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
        if not (
            driver.cuDeviceGet(ctypes.byref(device), ordinal)
            or driver.cuDeviceGetAttribute(ctypes.byref(major), _CAPABILITY_MAJOR, device)
            or driver.cuDeviceGetAttribute(ctypes.byref(minor), _CAPABILITY_MINOR, device)
        ):
            found.append(10 * major.value + minor.value)
    return found
