// C++ as it was written for torch 1.4, which builds it too: see record.sh.
#include <TH/TH.h>
#include <torch/extension.h>

std::vector<at::Tensor> quotients(at::Tensor x, at::Tensor y) {
  CHECK_EQ(x.dim(), y.dim());
  auto in_place = x.clone();
  in_place /= 2;
  return {x / 2, x / y, x.div(2), at::div(x, y), torch::div(x, 2), 9 / y, x.clone().div_(y), in_place};
}

at::Tensor filled() { return torch::full({2}, 7); }

at::Tensor doubled(at::Tensor x) {
  AT_CHECK(x.dim() == 1, "wanted one dimension");
  THArgCheck(x.size(0) > 1, 1, "wanted more than %d", 1);
  auto out = at::zeros({x.size(0)}, x.type());
  AT_DISPATCH_ALL_TYPES(x.type(), "doubled", [&] {
    for (int i = 0; i < x.size(0); i++) out.data<scalar_t>()[i] = 2 * x.data<scalar_t>()[i];
  });
  return out;
}

// Both take 12 numbers, and use a matrix of 2 by 3 whose columns are 4 apart.
at::Tensor matrix_product(at::Tensor x, char form_a, char form_b) {
  auto out = x.clone();
  float *numbers = x.data<float>();
  THFloatBlas_gemm(form_a, form_b, 2, 3, 2, 2.0f, numbers, 4, numbers + 1, 3, 0.5f, out.data<float>(), 4);
  return out;
}

at::Tensor vector_product(at::Tensor x, char form) {
  auto out = x.clone();
  float *numbers = x.data<float>();
  THFloatBlas_gemv(form, 2, 3, 2.0f, numbers, 4, numbers + 1, 2, 0.5f, out.data<float>(), 3);
  return out;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.def("quotients", &quotients).def("filled", &filled).def("doubled", &doubled);
  m.def("matrix_product", &matrix_product).def("vector_product", &vector_product);
}
