# CUDA plug-ins. Without an nvcc that works they are only described; with PQBATCH_TESTS the same
# sources are also built for the CPU against tests/cuda. nvcc is run as a plain command, on the
# kernels alone. Nothing that goes wrong in finding it may stop the rest of the build.
option(PQBATCH_CUDA "Build the CUDA plug-ins if there is an nvcc that works" ON)
set(PQBATCH_NVCC "" CACHE FILEPATH "The CUDA compiler to try first, 11.8 or later")
# scripts/setup.sh sets these two.
set(PQBATCH_CUDA_FOR "" CACHE STRING "Empty, `asked` (make cuda) or `bundle` (make gpu-bundle)")
set(PQBATCH_CUDA_FAILURE "" CACHE STRING "What went wrong when the CUDA plug-ins were last tried")
find_package(Threads REQUIRED)

# Sets the variables cuda_* that find_nvcc.py writes.
macro(pqbatch_find_nvcc)
  find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
  set(pinned ${PROJECT_BINARY_DIR}/nvcc)
  if(SKBUILD)  # whose build folder is temporary
    set(pinned ${PROJECT_SOURCE_DIR}/build/nvcc)
  endif()
  set(found ${PROJECT_BINARY_DIR}/cuda/found.cmake)
  execute_process(
    COMMAND ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/cmake/find_nvcc.py --out ${found}
            --cxx ${CMAKE_CXX_COMPILER} --first=${PQBATCH_NVCC} --for=${PQBATCH_CUDA_FOR}
            --pinned ${pinned}
    RESULT_VARIABLE failed)
  if(failed)
    set(cuda_problem "cmake/find_nvcc.py could not look for nvcc")
    set(cuda_remedy "put Python 3.10 or later on the PATH")
  else()
    include(${found})
  endif()
endmacro()

# Sets the global property pqbatch_why_no_cuda. For scripts/setup.sh, cuda/why-not has the same text,
# and cuda/wants-pinned exists if the pinned nvcc might help.
macro(pqbatch_explain_no_cuda)
  if(cuda_wants_pinned)
    file(WRITE ${PROJECT_BINARY_DIR}/cuda/wants-pinned "")
  endif()
  pqbatch_how_to_add(advice "${cuda_remedy}")
  if(NOT SKBUILD AND NOT CMAKE_CROSSCOMPILING)
    if(PQBATCH_CUDA_FAILURE)
      set(advice "`make cuda` tries again")
    elseif(cuda_wants_pinned OR NOT PQBATCH_CUDA)
      set(advice "`make cuda` adds it")
    endif()
  endif()
  set_property(GLOBAL PROPERTY pqbatch_why_no_cuda "${cuda_problem}; ${advice}")
  file(WRITE ${PROJECT_BINARY_DIR}/cuda/why-not "${cuda_problem}; ${advice}\n")
  message(STATUS "skipped the CUDA plug-ins: ${cuda_problem}; ${advice}")
endmacro()

# If nvcc can be used, sets the global properties pqbatch_nvcc_* and adds pqbatch-cuda.
function(pqbatch_probe_nvcc)
  foreach(note why-not wants-pinned warning)
    file(REMOVE ${PROJECT_BINARY_DIR}/cuda/${note})
  endforeach()
  file(GLOB users ${PROJECT_SOURCE_DIR}/schemes/*/cuda)
  if(NOT users)  # the gate's copy of some other scheme
    return()
  elseif(CMAKE_CROSSCOMPILING)
    set(cuda_problem "the cross build has no CUDA")
    set(cuda_remedy "install NVIDIA's driver")
  elseif(NOT PQBATCH_CUDA)
    set(cuda_problem "PQBATCH_CUDA is off")
    set(cuda_remedy "take it out of CMAKE_ARGS")
  elseif(PQBATCH_CUDA_FAILURE)
    set(cuda_problem "${PQBATCH_CUDA_FAILURE}")
  else()
    pqbatch_find_nvcc()
  endif()
  if(cuda_problem)
    pqbatch_explain_no_cuda()
    return()
  endif()

  message(STATUS "CUDA: nvcc ${cuda_version} (${cuda_nvcc})")
  if(cuda_warning)
    file(WRITE ${PROJECT_BINARY_DIR}/cuda/warning "${cuda_warning}\n")
  endif()
  set(PQBATCH_NVCC ${cuda_nvcc} CACHE FILEPATH "The CUDA compiler to try first, 11.8 or later" FORCE)
  foreach(fact version flags host_flags)
    set_property(GLOBAL PROPERTY pqbatch_nvcc_${fact} "${cuda_${fact}}")
  endforeach()
  add_library(pqbatch-cuda-api INTERFACE)
  target_include_directories(pqbatch-cuda-api SYSTEM INTERFACE ${cuda_headers})
  # The static runtime loads where there is no driver, so the plug-in can say why it cannot run.
  target_link_libraries(pqbatch-cuda-api INTERFACE ${cuda_runtime} Threads::Threads
                                                   ${CMAKE_DL_LIBS} rt)
  pqbatch_add_gpu_plumbing(cuda)
  # clang-tidy sees these sources once, in the shim's build.
  set_target_properties(pqbatch-cuda PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

function(pqbatch_add_gpu_plumbing api)
  set(folder ${PROJECT_SOURCE_DIR}/batching/gpu)
  add_library(pqbatch-${api} STATIC EXCLUDE_FROM_ALL ${folder}/pipeline.cpp ${folder}/runtime.cpp)
  target_include_directories(pqbatch-${api} PUBLIC ${PROJECT_SOURCE_DIR}
                                                   ${PROJECT_SOURCE_DIR}/harness/include)
  target_link_libraries(pqbatch-${api} PUBLIC pqbatch-${api}-api)
endfunction()

pqbatch_probe_nvcc()
if(PQBATCH_TESTS AND NOT CMAKE_CROSSCOMPILING)
  include(${PROJECT_SOURCE_DIR}/tests/cuda/Shim.cmake)
endif()

# pqbatch_add_cuda_plugin(SCHEME HOST files... KERNELS file.cu [VARIANTS macros...])
#
# Builds SCHEME-cuda. KERNELS is compiled once for each variant, a list of macros joined by commas.
# The unbuilt.cpp beside them describes the same implementations.
function(pqbatch_add_cuda_plugin scheme)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "KERNELS" "HOST;VARIANTS")
  if(NOT ARG_VARIANTS)
    set(ARG_VARIANTS PQBATCH_ONE_VARIANT)
  endif()
  if(PQBATCH_TESTS AND NOT CMAKE_CROSSCOMPILING)
    pqbatch_add_shim_plugins(${scheme} "${ARG_HOST}" ${ARG_KERNELS} "${ARG_VARIANTS}")
  endif()
  get_property(reason GLOBAL PROPERTY pqbatch_why_no_cuda)
  if(NOT reason)
    pqbatch_compile_cuda_plugin(${scheme} "${ARG_HOST}" ${ARG_KERNELS} "${ARG_VARIANTS}")
  endif()
  pqbatch_add_unbuilt(${scheme}-cuda "${reason}" SOURCES unbuilt.cpp)
endfunction()

function(pqbatch_compile_cuda_plugin scheme host kernels variants)
  foreach(fact version flags host_flags)
    get_property(${fact} GLOBAL PROPERTY pqbatch_nvcc_${fact})
  endforeach()
  foreach(variant IN LISTS variants)
    string(MAKE_C_IDENTIFIER ${variant} tag)
    set(object ${PROJECT_BINARY_DIR}/cuda/${scheme}-${tag}.o)
    add_custom_command(
      OUTPUT ${object}
      COMMAND ${PQBATCH_NVCC} ${flags} ${host_flags} -D${variant}
              -Xptxas=--warn-on-spills -Xcompiler=-fPIC,-fvisibility=hidden
              -I${PROJECT_SOURCE_DIR} -MD -MF ${object}.d -o ${object}
              -c ${CMAKE_CURRENT_SOURCE_DIR}/${kernels}
      DEPENDS ${kernels} ${PQBATCH_NVCC}
      DEPFILE ${object}.d
      VERBATIM)
    list(APPEND objects ${object})
  endforeach()

  list(JOIN flags " " flags)
  pqbatch_add_module(${scheme}-cuda ${host} ${objects})
  target_link_libraries(${scheme}-cuda PRIVATE pqbatch-cuda)
  set_target_properties(${scheme}-cuda PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_compile_definitions(${scheme}-cuda PRIVATE "PQBATCH_COMPILER=\"nvcc ${version}\""
                                                    "PQBATCH_FLAGS=\"${flags}\"")
  install(TARGETS ${scheme}-cuda LIBRARY DESTINATION ${PQBATCH_NATIVE_DIR}/plugins)
endfunction()
