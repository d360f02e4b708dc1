"""The operators that lack a 16-bit CPU kernel on some release, by family. In-place forms are implied."""

FAMILIES = {
    "products": "addbmm addmm addmv addr baddbmm bilinear bmm cross dot einsum ger inner kron linear matmul mm mv "
    "outer tensordot __matmul__",
    "convolutions": "conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d convolution col2im im2col",
    "attention": "scaled_dot_product_attention _native_multi_head_attention _transformer_encoder_layer_fwd",
    "recurrent": "gru gru_cell lstm lstm_cell rnn_relu rnn_relu_cell rnn_tanh rnn_tanh_cell",
    "norms": "group_norm instance_norm layer_norm norm renorm linalg_norm linalg_vector_norm frobenius_norm",
    "activations": "celu elu gelu glu hardshrink hardsigmoid hardswish hardtanh leaky_relu log_sigmoid log_softmax "
    "mish prelu relu relu6 selu sigmoid silu softmax softplus softshrink tanh threshold",
    "pooling": "adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d adaptive_max_pool1d adaptive_max_pool2d "
    "adaptive_max_pool3d avg_pool1d avg_pool2d avg_pool3d fractional_max_pool2d fractional_max_pool3d max_pool1d "
    "max_pool1d_with_indices max_pool2d max_pool2d_with_indices max_pool3d max_pool3d_with_indices max_unpool2d "
    "max_unpool3d",
    "resizing": "affine_grid_generator grid_sampler upsample_bicubic2d upsample_bilinear2d upsample_linear1d "
    "upsample_nearest1d upsample_nearest2d upsample_nearest3d upsample_trilinear3d _upsample_bicubic2d_aa "
    "_upsample_bilinear2d_aa _upsample_lanczos2d_aa _upsample_nearest_exact1d _upsample_nearest_exact2d "
    "_upsample_nearest_exact3d",
    "padding": "pad reflection_pad1d reflection_pad2d reflection_pad3d replication_pad1d replication_pad2d "
    "replication_pad3d",
    "losses": "binary_cross_entropy binary_cross_entropy_with_logits cosine_embedding_loss cross_entropy_loss ctc_loss "
    "hinge_embedding_loss huber_loss kl_div l1_loss margin_ranking_loss mse_loss multi_margin_loss "
    "multilabel_margin_loss nll_loss nll_loss2d nll_loss_nd poisson_nll_loss smooth_l1_loss soft_margin_loss "
    "triplet_margin_loss",
    "distances": "cdist cosine_similarity dist pairwise_distance pdist",
    "elementwise": "acos acosh addcdiv addcmul asin asinh atan atan2 atanh ceil clamp clamp_max clamp_min clip cos "
    "cosh digamma erf erfc erfinv exp exp2 expm1 floor fmod frac hypot lerp lgamma log log10 log1p log2 logaddexp "
    "logit maximum minimum pow reciprocal remainder round rsqrt sign sin sinh sqrt square tan trunc __ipow__ __mod__ "
    "__pow__ __rpow__",
    "reductions": "amax amin argmax argmin argsort cummax cummin cumprod cumsum histc kthvalue logcumsumexp logsumexp "
    "max mean median min prod sort std std_mean topk trace var var_mean",
    "shapes": "diag embedding_bag flip roll tril triu where",
    "linear algebra": "cholesky_solve det inverse logdet pinverse slogdet svd linalg_cholesky linalg_det linalg_eigh "
    "linalg_eigvalsh linalg_inv linalg_pinv linalg_qr linalg_solve linalg_svd",
    "random": "alpha_dropout bernoulli dropout feature_alpha_dropout feature_dropout multinomial rrelu",
}
