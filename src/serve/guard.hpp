// Which requests the server takes: those that have the link's token, and that come from its own page.
#pragma once

#include "serve/http_module.hpp"

namespace diffdvr {

/// Whether only this machine can reach that name or address.
bool is_loopback(std::string_view host);
/// Whether it stands for every address of this machine.
bool is_wildcard(std::string_view host);

/// JSON with the message as its "error".
HttpResponse error_response(int status, std::string_view message);

class Guard {
 public:
  static constexpr std::size_t max_body_bytes = std::size_t{32} << 20U;

  /// `host` is what the server listens on. It makes a new token.
  explicit Guard(std::string_view host);

  /// "/TOKEN/". As part of the path, the token reaches no other port of the machine, as a cookie would.
  const std::string& prefix() const { return prefix_; }

  std::optional<HttpResponse> refusal(const HttpRequest& request) const;

 private:
  bool is_own(std::string_view host_header) const;

  std::string host_, prefix_;
};

}  // namespace diffdvr
