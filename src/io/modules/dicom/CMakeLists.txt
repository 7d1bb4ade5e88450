target_sources(diffdvr_itk PRIVATE attributes.cpp gdcm_file.cpp itk_dicom.cpp jpeg_dct.cpp pixels.cpp)

# Apart from ITK, whose headers include an old openjpeg.h.
add_library(diffdvr_dicom_codecs OBJECT csa.cpp jpeg.cpp jpeg_2000.cpp jpeg_ls.cpp rle.cpp)
set_property(TARGET diffdvr_dicom_codecs PROPERTY POSITION_INDEPENDENT_CODE ON)
target_link_libraries(diffdvr_itk PRIVATE diffdvr_dicom_codecs)

# GDCM's own wrappers of these two libraries lose the sign of some pixels, and abort on a damaged stream.
function(diffdvr_add_codec name module package)
  pkg_check_modules(${name} QUIET IMPORTED_TARGET GLOBAL ${module})
  if(${name}_FOUND)
    target_link_libraries(diffdvr_dicom_codecs PRIVATE PkgConfig::${name})
    string(TOUPPER ${name} macro)
    target_compile_definitions(diffdvr_dicom_codecs PRIVATE DIFFDVR_HAS_${macro})
  else()
    message(NOTICE "${name}: not found, so DICOM that needs it is not read. The Debian package ${package} brings it")
  endif()
endfunction()
diffdvr_add_codec(OpenJPEG libopenjp2>=2.5 libopenjp2-7-dev)
diffdvr_add_codec(CharLS charls>=2.2 libcharls-dev)
