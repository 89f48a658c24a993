# The C libraries. Only the target `library` builds them, and only that component installs them.
include(${PROJECT_SOURCE_DIR}/batching/InstructionSets.cmake)
include(CMakePackageConfigHelpers)

if(PQBATCH_X86_64)
  set(kernels saber-portable-kernels saber-avx2-kernels saber-avx512-kernels)
  set(generators generator_baseline.cpp generator_avx2.cpp)
  set_source_files_properties(generator_avx2.cpp PROPERTIES COMPILE_OPTIONS "${PQBATCH_AVX2_FLAGS}")
elseif(PQBATCH_AARCH64)
  set(kernels saber-neon-kernels saber-neon-sha3-kernels)
  set(generators generator_baseline.cpp)
elseif(PQBATCH_LIBRARY_ONLY)
  message(FATAL_ERROR "The library is for x86-64 and aarch64")
else()
  return()
endif()

set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "The libraries' folder, relative to the prefix")
if(IS_ABSOLUTE ${CMAKE_INSTALL_LIBDIR})
  message(FATAL_ERROR "CMAKE_INSTALL_LIBDIR must be relative to the prefix")
endif()
set(headers include/pqbatch_saber)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/pqbatch)
set(on_request COMPONENT library EXCLUDE_FROM_ALL)
file(RELATIVE_PATH pkgconfig_to_prefix /prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig /prefix)
string(REGEX REPLACE "/$" "" pkgconfig_to_prefix ${pkgconfig_to_prefix})

file(STRINGS ${PROJECT_SOURCE_DIR}/pyproject.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
# The soname's number, which changes only when the interface breaks.
set(abi 0)

# Nothing here throws, and cleanups for exceptions would need libstdc++.
add_compile_options(-fno-exceptions)
include_directories(${PROJECT_SOURCE_DIR})
add_library(library-common OBJECT EXCLUDE_FROM_ALL dispatch.cpp operations.cpp ${generators})
set(objects $<TARGET_OBJECTS:library-common>)
foreach(target IN LISTS kernels)
  list(APPEND objects $<TARGET_OBJECTS:${target}>)
endforeach()

add_custom_target(library)

function(pqbatch_add_library name description)
  string(TOUPPER PQBATCH_USE_${name} macro)
  add_library(library-${name} OBJECT EXCLUDE_FROM_ALL exports.cpp)
  target_compile_definitions(library-${name} PRIVATE ${macro})

  set(shared pqbatch_${name})
  set(static pqbatch_${name}_static)
  add_library(${shared} SHARED EXCLUDE_FROM_ALL $<TARGET_OBJECTS:library-${name}> ${objects})
  add_library(${static} STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:library-${name}> ${objects})
  add_dependencies(library ${shared} ${static})
  set_target_properties(${shared} ${static} PROPERTIES
                        OUTPUT_NAME pqbatch_${name} INTERFACE_COMPILE_DEFINITIONS ${macro})
  set_target_properties(${static} PROPERTIES EXPORT_NAME ${name}_static)

  # Lazy binding would save registers, and the secrets in them, on the stack.
  set(version_script ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_options(${shared} PRIVATE LINKER:--version-script=${version_script},--as-needed
                      LINKER:-z,now,-z,relro,-z,noexecstack)
  set_target_properties(${shared} PROPERTIES EXPORT_NAME ${name} VERSION ${version} SOVERSION ${abi}
                                             LINK_DEPENDS ${version_script})

  install(TARGETS ${shared} ${static} EXPORT pqbatch DESTINATION ${CMAKE_INSTALL_LIBDIR}
          ${on_request} INCLUDES DESTINATION ${headers})
  configure_file(library.pc.in pqbatch_${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pqbatch_${name}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig ${on_request})
endfunction()

pqbatch_add_library(saber "Batched Saber key encapsulation")
pqbatch_add_library(saber_gost "Batched Saber key encapsulation with Streebog and Kuznyechik")

install(DIRECTORY include/ DESTINATION ${headers} ${on_request})
install(EXPORT pqbatch NAMESPACE pqbatch:: FILE pqbatchTargets.cmake DESTINATION ${package}
        ${on_request})
write_basic_package_version_file(pqbatchConfigVersion.cmake VERSION ${version}
                                 COMPATIBILITY SameMajorVersion)
install(FILES pqbatchConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/pqbatchConfigVersion.cmake
        DESTINATION ${package} ${on_request})
