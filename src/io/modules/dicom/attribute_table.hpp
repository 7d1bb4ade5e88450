// The DICOM attributes that the program asks about, by their keywords in PS3.6, and the sequences that hold them.
// Where an enhanced file or a vendor has its own attribute for the same thing, that is given under the same keyword.
#pragma once

#include <cstdint>

namespace diffdvr {

enum class Form {
  text,
  decimal,  ///< numbers as text
  u16,
  u32,
  f32,
  f64,
  pixel,  ///< 16 bits, signed if the pixels are
  presence
};

struct Attribute {
  const char* keyword;
  std::uint32_t tag;
  Form form = Form::text;
  const char* creator = nullptr;  ///< of a private attribute, whose tag lacks the number of its block
};

/// Of two with one keyword, the later counts.
inline constexpr Attribute attributes[] = {
    // What it is
    {"ImageType", 0x00080008},
    {"SOPInstanceUID", 0x00080018},
    {"Modality", 0x00080060},
    {"SeriesDescription", 0x0008103e},
    {"SeriesInstanceUID", 0x0020000e},
    {"SeriesNumber", 0x00200011},
    {"SeriesType", 0x00541000},
    {"FrameTime", 0x00181063, Form::presence},
    {"FrameTimeVector", 0x00181065, Form::presence},
    {"SegmentationType", 0x00620001},
    {"ReferencedSegmentNumber", 0x0062000b, Form::u16},
    {"MaximumFractionalValue", 0x0062000e, Form::u16},
    // Where it lies
    {"SliceThickness", 0x00180050, Form::decimal},
    {"SpacingBetweenSlices", 0x00180088, Form::decimal},
    {"ImagePositionPatient", 0x00200032, Form::decimal},
    {"ImageOrientationPatient", 0x00200037, Form::decimal},
    {"PixelSpacing", 0x00280030, Form::decimal},
    {"InStackPositionNumber", 0x00209057, Form::u32},
    {"NumberOfImagesInMosaic", 0x0019000a, Form::u16, "SIEMENS MR HEADER"},
    // What tells the slices at one position apart
    {"FrameType", 0x00089007},
    {"ComplexImageComponent", 0x00089208},
    {"GEImageType", 0x0043002f, Form::u16, "GEMS_PARM_01"},
    {"StackID", 0x00209056},
    {"EchoNumbers", 0x00180086},
    {"EchoTime", 0x00180081, Form::decimal},
    {"EchoTime", 0x00189082, Form::f64},
    {"InversionTime", 0x00180082, Form::decimal},
    {"InversionTime", 0x00189079, Form::f64},
    {"FlipAngle", 0x00181314, Form::decimal},
    {"ASLContext", 0x00189257},
    {"KVP", 0x00180060, Form::decimal},
    {"MonoenergeticEnergyEquivalent", 0x0018937c, Form::f64},
    {"ConvolutionKernel", 0x00181210},
    {"DiffusionBValue", 0x0019000c, Form::text, "SIEMENS MR HEADER"},
    {"DiffusionBValue", 0x00430039, Form::text, "GEMS_PARM_01"},
    {"DiffusionBValue", 0x20010003, Form::f32, "Philips Imaging DD 001"},
    {"DiffusionBValue", 0x00189087, Form::f64},
    {"DiffusionGradientOrientation", 0x0019000e, Form::f64, "SIEMENS MR HEADER"},
    {"DiffusionGradientOrientation", 0x00189089, Form::f64},
    {"TemporalPositionIdentifier", 0x00200100},
    {"TemporalPositionIndex", 0x00209128, Form::u32},
    {"TemporalPositionTimeOffset", 0x0020930d, Form::f64},
    {"DimensionIndexValues", 0x00209157, Form::u32},
    {"TriggerTime", 0x00181060, Form::decimal},
    {"TriggerTime", 0x00209153, Form::f64},
    {"NominalPercentageOfCardiacPhase", 0x00209241, Form::f32},
    {"NominalPercentageOfRespiratoryPhase", 0x00209245, Form::f32},
    {"NominalRespiratoryTriggerDelayTime", 0x00209255, Form::f64},
    {"FrameReferenceTime", 0x00541300, Form::decimal},
    {"ImageIndex", 0x00541330, Form::u16},
    {"AcquisitionDate", 0x00080022},
    {"AcquisitionTime", 0x00080032},
    {"AcquisitionDateTime", 0x0008002a},
    {"AcquisitionDateTime", 0x00189074},
    {"ContentTime", 0x00080033},
    {"AcquisitionNumber", 0x00200012},
    {"InstanceNumber", 0x00200013},
    {"ConcatenationFrameOffsetNumber", 0x00209228, Form::u32},
    // Its pixels and their values
    {"SamplesPerPixel", 0x00280002, Form::u16},
    {"PhotometricInterpretation", 0x00280004},
    {"Rows", 0x00280010, Form::u16},
    {"Columns", 0x00280011, Form::u16},
    {"BitsAllocated", 0x00280100, Form::u16},
    {"BitsStored", 0x00280101, Form::u16},
    {"PixelRepresentation", 0x00280103, Form::u16},
    {"FloatPixelData", 0x7fe00008, Form::presence},
    {"FloatPixelData", 0x7fe00009, Form::presence},
    {"PixelPaddingValue", 0x00280120, Form::pixel},
    {"PixelPaddingValue", 0x00280122, Form::f32},
    {"PixelPaddingValue", 0x00280123, Form::f64},
    {"PixelPaddingRangeLimit", 0x00280121, Form::pixel},
    {"PixelPaddingRangeLimit", 0x00280124, Form::f32},
    {"PixelPaddingRangeLimit", 0x00280125, Form::f64},
    {"RescaleIntercept", 0x00281052, Form::decimal},
    {"RescaleSlope", 0x00281053, Form::decimal},
    {"DoseGridScaling", 0x3004000e, Form::decimal},
    {"ModalityLUTSequence", 0x00283000, Form::presence},
    {"LUTDescriptor", 0x00283002, Form::u16},
    {"LUTData", 0x00283006, Form::u16},
};

/// Each has a value for every frame.
inline constexpr Attribute frame_vectors[] = {
    {"EnergyWindowVector", 0x00540010, Form::u16},
    {"DetectorVector", 0x00540020, Form::u16},
    {"PhaseVector", 0x00540030, Form::u16},
    {"RotationVector", 0x00540050, Form::u16},
    {"RRIntervalVector", 0x00540060, Form::u16},
    {"TimeSlotVector", 0x00540070, Form::u16},
    {"SliceVector", 0x00540080, Form::u16},
    {"AngularViewVector", 0x00540090, Form::u16},
    {"TimeSliceVector", 0x00540100, Form::u16},
    {"GridFrameOffsetVector", 0x00182005, Form::decimal},  // SliceLocationVector
    {"GridFrameOffsetVector", 0x3004000c, Form::decimal},
};

/// The sequences whose attributes count as the file's or the frame's own.
inline constexpr std::uint32_t sequences[] = {
    0x00209170, 0x00209171,                          // what a converted classic file had
    0x00289110, 0x00209111, 0x00209113, 0x00209116,  // pixel measures, frame content, position, orientation
    0x00289145, 0x00283000,                          // rescaling, modality LUT
    0x00189226, 0x00189329, 0x00189751, 0x00409092,  // frame type of MR, CT, PET and parametric maps
    0x00189112, 0x00189114, 0x00189115, 0x00189251,  // MR timing, echo, modifier, spin labelling
    0x00189117, 0x00189076,                          // diffusion, and its direction
    0x00189118, 0x00209253, 0x00209310,              // heart, breath, time
    0x00189325, 0x00189364,                          // CT's X-rays and energy
    0x0062000a,                                      // segment
};

}  // namespace diffdvr
