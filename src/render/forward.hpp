#pragma once

#include "render/adjoint.hpp"

namespace diffdvr {

/// Forward mode: one render in dual numbers for each parameter, but for the cameras of all views at once. It does not
/// serve `Wrt::volume`.
Gradient forward_gradient(LossPass& pass, std::span<const View> views, const Wrt& wrt);

}  // namespace diffdvr
