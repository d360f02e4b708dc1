// The kernel body: walks a job's tiles, stages the operands that need it, and hands the formula the longest rows it
// can.

// clang-format off
#include "bfloat16.h"
#include "formulas.h"
#include "tiles.h"
#include "lookahead.h"
#include "stage.h"
#include "rows.h"
#include "crosswise.h"
// clang-format on

constexpr size_t kStreamBytes = 2048;

// Returns where the operand's tile can be read by rows, and gives the tile the strides that hold there.
template <class T>
const T* readable(const Job& job, Tile& tile, Operand operand, Lookaheads& ahead) {
  using Bits = BitsOf<T>;
  const Bits* from = reinterpret_cast<const Bits*>(job.data[operand]) + tile.offsets[operand];
  if (!job.plan.staged[operand]) return reinterpret_cast<const T*>(from);
  Bits* buffer = reinterpret_cast<Bits*>(job.staging + operand * kStagingBytes);
  const int64_t pitch = pitch_bytes(tile.columns.size * sizeof(T)) / sizeof(T), area = tile.rows.size * pitch;
  for (int64_t plane = 0; plane < tile.planes.size; ++plane)
    stage<Bits>({from + plane * tile.planes.strides[operand], tile.rows.size, tile.columns.size,
                 tile.rows.strides[operand], tile.columns.strides[operand], buffer + plane * area, pitch},
                ahead);
  tile.planes.strides[operand] = area;
  tile.rows.strides[operand] = pitch;
  tile.columns.strides[operand] = 1;
  return reinterpret_cast<const T*>(buffer);
}

template <class T>
Row<T> first_row(const Job& job, const Tile& tile, const T* input, const T* gradient) {
  return {input,
          gradient,
          reinterpret_cast<T*>(job.data[kResult]) + tile.offsets[kResult],
          reinterpret_cast<const Real<T>*>(job.data[kTable]) + tile.offsets[kTable],
          job.sums + tile.offsets[kTable],
          job.plan.table_length()};
}

template <class F, class T>
void run_crosswise_tile(const Job& job, const Tile& tile, const Tile& next) {
  constexpr Operand crosswise = F::kHasGradient ? kGradient : kInput;
  Lookaheads ahead{{job.data[crosswise], sizeof(T), next, crosswise}, {job.data[kResult], sizeof(T), next, kResult}};
  Lookahead input_ahead{job.data[kInput], sizeof(T), next, kInput};  // for when it is the third operand
  const auto start = [&](Operand operand) {
    return reinterpret_cast<const T*>(job.data[operand]) + tile.offsets[operand];
  };
  const Rows<T> planes{first_row(job, tile, start(kInput), start(crosswise)), tile.planes.strides, tile.planes.size, 0,
                       &ahead};
  const auto write = tile.columns.strides[kTable] ? write_crosswise<F, true, T> : write_crosswise<F, false, T>;
  for (int64_t plane = 0; plane < planes.count; ++plane)
    write({planes.at(plane), tile.rows.strides, tile.rows.size, tile.columns.size, &ahead},
          tile.columns.strides[crosswise], input_ahead);
}

template <class F, class T>
void run_tile(const Job& job, Tile tile, const Tile& next) {
  const Plan& plan = job.plan;
  if constexpr (!F::kSums)
    if (plan.crosswise && std::min(tile.rows.size, tile.columns.size) >= kBlockSide<T>)
      return run_crosswise_tile<F, T>(job, tile, next);
  const auto look_at = [&](const Tile& which, Operand operand) {
    return Lookahead(job.data[operand], sizeof(T), which, operand);
  };
  // Staging prefetches what the arithmetic will touch, and the arithmetic what comes first in the next tile.
  Lookaheads ahead;
  const bool stages = plan.staged[kInput] || plan.staged[kGradient];
  if (stages && !F::kSums) ahead.first = look_at(tile, kResult);
  if (F::kHasGradient && plan.staged[kInput] != plan.staged[kGradient])
    ahead.second = look_at(tile, plan.staged[kInput] ? kGradient : kInput);
  const T* input = readable<T>(job, tile, kInput, ahead);
  const T* gradient = F::kHasGradient ? readable<T>(job, tile, kGradient, ahead) : nullptr;
  ahead = {};
  const Row<T> origin = first_row(job, tile, input, gradient);
  join_rows(tile);
  // Long rows that are read and written as they lie do best with the CPU's own prefetcher.
  if (F::kSums || stages || (tile.columns.size * sizeof(T) < kStreamBytes && !rows_abut(tile, kTable))) {
    if (plan.staged[kInput] == stages) ahead.first = look_at(next, kInput);
    if (F::kHasGradient && plan.staged[kGradient] == stages) ahead.second = look_at(next, kGradient);
  }

  const bool varying = tile.columns.strides[kTable];
  const bool periodic = varying && tile.columns.size == plan.period && rows_abut(tile, kTable);
  const int64_t repeats = periodic ? plan.repeats : 1;
  const Rows<T> planes{origin, tile.planes.strides, tile.planes.size, 0, &ahead};
  for (int64_t plane = 0; plane < planes.count; ++plane) {
    Rows<T> rows{planes.at(plane), tile.rows.strides, tile.rows.size / repeats, tile.columns.size * repeats, &ahead};
    for (int64_t& stride : rows.strides) stride *= repeats;
    if (rows.count) run_rows<F>(rows, varying);
    if (const int64_t left = tile.rows.size % repeats)
      run_rows<F>(Rows<T>{rows.at(rows.count), {}, 1, left * tile.columns.size, &ahead}, varying);
  }
}

template <class F, class T>
void run_tiles(const Job& job) {
  TileCursor cursor(job.plan, job.first_tile);
  Tile next = cursor.next();
  for (int64_t index = job.first_tile; index < job.end_tile; ++index) {
    const Tile tile = std::exchange(next, cursor.next());
    run_tile<F, T>(job, tile, next);
  }
}

template <class F>
void run_formula(const Job& job) {
  switch (job.dtype) {
    case DType::float16:
      return run_tiles<F, Float16>(job);
    case DType::bfloat16:
      return run_tiles<F, BFloat16>(job);
    case DType::float32:
      return run_tiles<F, float>(job);
    case DType::float64:
      return run_tiles<F, double>(job);
  }
}

void run(const Job& job) {
  switch (job.formula) {
    case Formula::moments:
      return run_formula<Moments>(job);
    case Formula::gradient_sums:
      return run_formula<GradientSums>(job);
    case Formula::affine:
      return run_formula<Affine>(job);
    case Formula::input_gradient:
      return run_formula<InputGradient>(job);
  }
}
