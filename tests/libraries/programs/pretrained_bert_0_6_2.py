# needs: pytorch-pretrained-bert==0.6.2 boto3 botocore jmespath python-dateutil six regex s3transfer
import torch
from pytorch_pretrained_bert import TransfoXLConfig, TransfoXLLMHeadModel

torch.manual_seed(0)
sizes = {"d_model": 8, "d_embed": 8, "n_head": 2, "d_head": 4, "d_inner": 8, "n_layer": 1, "div_val": 1}
model = TransfoXLLMHeadModel(TransfoXLConfig(20, cutoffs=[10], mem_len=4, **sizes)).eval()
first, second = (model(torch.tensor([[1, 2, last]]))[0] for last in (3, 4))
assert torch.allclose(first[:, :2], second[:, :2]) and not torch.allclose(first[:, 2], second[:, 2])
