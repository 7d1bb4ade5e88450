// From a request to a call of the editor, or to a file of the page.
#pragma once

#include "serve/guard.hpp"

namespace diffdvr {

class Editor;

class Routes final : public HttpHandler {
 public:
  Routes(Editor& editor, const Guard& guard) : editor_(editor), guard_(guard) {}

  std::optional<HttpResponse> refusal(const HttpRequest& request) override { return guard_.refusal(request); }
  HttpResponse answer(const HttpRequest& request) override;

 private:
  Editor& editor_;
  const Guard& guard_;
};

}  // namespace diffdvr
