# needs: pytorch-lightning==1.0.8 future fsspec==2023.12.2
# needs: tensorboard==2.18.0 protobuf==4.25.3 absl-py six
# env: COMPATSHIM_TRUST=.
import pytorch_lightning as pl
import torch


class Descend(pl.LightningModule):
    def __init__(self):
        super().__init__()
        self.height = torch.nn.Parameter(torch.tensor(8.0))

    def training_step(self, batch, index):
        self.log("height", self.height)
        return self.height * batch.sum()

    def configure_optimizers(self):
        optimizer = torch.optim.SGD(self.parameters(), lr=4.0)
        return [optimizer], [torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.5, verbose=False)]


trainer = pl.Trainer(max_epochs=3, logger=False, progress_bar_refresh_rate=0, weights_summary=None)
trainer.fit(Descend(), torch.utils.data.DataLoader(torch.ones(1)))
trainer.save_checkpoint("last.ckpt")
assert Descend.load_from_checkpoint("last.ckpt").height.item() == 1
