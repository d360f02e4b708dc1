# needs: pytorch-ignite==0.4.2
import torch
from ignite.contrib.handlers.param_scheduler import LRScheduler
from ignite.engine import Events, create_supervised_trainer

model = torch.nn.Linear(1, 1, bias=False)
torch.nn.init.zeros_(model.weight)
optimizer = torch.optim.SGD(model.parameters(), lr=1.0)
trainer = create_supervised_trainer(model, optimizer, lambda out, _: out.sum())
trainer.add_event_handler(Events.ITERATION_COMPLETED, LRScheduler(torch.optim.lr_scheduler.StepLR(optimizer, 1, 0.5)))
trainer.run([(torch.ones(1, 1), torch.ones(1))], max_epochs=3)
assert model.weight.item() == -1.75
