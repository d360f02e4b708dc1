"""Small seeded training programs, written as research code of 2019 was. Each returns its losses. Runs on Python 3.7."""

import random

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from torch import nn, optim
from torch.distributions import Bernoulli, Categorical, Normal
from torch.utils.data import DataLoader, Dataset, TensorDataset, WeightedRandomSampler
from torchvision import transforms

#: Some lines had to change with torch 1.5 to 1.10, so those are written both ways.
IS_EARLY = tuple(map(int, torch.__version__.split(".")[:2])) < (1, 5)


def descend(optimizer, loss):
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    return loss.item()


class Pictures(Dataset):
    def __init__(self, transform):
        self.pixels = np.random.randint(0, 255, (24, 12, 12, 3)).astype("uint8")
        self.transform = transform

    def __len__(self):
        return len(self.pixels)

    def __getitem__(self, index):
        return self.transform(Image.fromarray(self.pixels[index])), index % 4


def classification():
    augment = [transforms.RandomResizedCrop(10, (0.5, 1)), transforms.RandomCrop(8, 1), transforms.RandomRotation(15)]
    augment += [transforms.RandomHorizontalFlip(), transforms.ColorJitter(0.3), transforms.ToTensor()]
    loader = DataLoader(Pictures(transforms.Compose(augment)), 6, shuffle=True, num_workers=2)
    body = nn.Sequential(nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.MaxPool2d(2), nn.Dropout(0.2))
    head = nn.Linear(36, 4)
    optimizer = optim.SGD([*body.parameters(), *head.parameters()], 0.05, momentum=0.9, weight_decay=1e-2)
    scheduler = optim.lr_scheduler.MultiStepLR(optimizer, [1, 2], 0.5)
    losses = []
    for _ in range(3):
        for pictures, labels in loader:
            scores = head(body(pictures).view(len(pictures), -1))
            losses.append(descend(optimizer, nn.CrossEntropyLoss()(scores, labels)))
        scheduler.step()
    return losses


def overlaps(boxes, anchors):
    corner, other = torch.max(boxes[:, None, :2], anchors[:, :2]), torch.min(boxes[:, None, 2:], anchors[:, 2:])
    shared = (other - corner).clamp(min=0).prod(2)
    areas = [(it[:, 2:] - it[:, :2]).prod(1) for it in (boxes, anchors)]
    return shared / (areas[0][:, None] + areas[1] - shared)


def detection():
    corners = torch.tensor([[x, y] for x in range(4) for y in range(4)]).float() * 2
    anchors = torch.cat([corners, corners + 3], 1)
    network = nn.Sequential(nn.Conv2d(1, 8, 3, 2, 1), nn.ReLU(), nn.Conv2d(8, 7, 1))
    optimizer = optim.SGD(network.parameters(), 0.05, momentum=0.9)
    losses = []
    for _ in range(10):
        starts = torch.randint(0, 6, (2, 2)).float()
        boxes, classes = torch.cat([starts, starts + 3], 1), torch.tensor([1, 2])
        picture = F.interpolate(torch.randn(1, 1, 11, 11), scale_factor=0.75, mode="bilinear", align_corners=False)
        predicted = network(picture).permute(0, 2, 3, 1).contiguous().view(16, 7)
        best, owner = overlaps(boxes, anchors).max(0)
        owner_of_box = overlaps(boxes, anchors).argmax(1)
        best[owner_of_box] = 1
        positive = best > 0.3
        labels = classes[owner] * positive.long()
        located = F.smooth_l1_loss(predicted[positive][:, :4], (boxes[owner] - anchors)[positive], reduction="sum")
        loss = (located + F.cross_entropy(predicted[:, 4:], labels, reduction="sum")) / positive.sum().float()
        losses.append(descend(optimizer, loss))
    return losses


def gan():
    generator = nn.Sequential(nn.Linear(3, 8, bias=False), nn.BatchNorm1d(8), nn.ReLU(), nn.Linear(8, 2))
    critic = nn.Sequential(nn.Linear(2, 8), nn.LeakyReLU(0.2), nn.Linear(8, 1), nn.Sigmoid())
    for_generator, for_critic = (optim.Adam(it.parameters(), 0.02, (0.5, 0.999)) for it in (generator, critic))
    criterion, losses = nn.BCELoss(), []
    for _ in range(8):
        real = torch.full((6,), 1) if IS_EARLY else torch.ones(6)
        fake = generator(torch.randn(6, 3))
        verdicts = critic(fake).view(-1)
        critic_loss = criterion(critic(torch.randn(6, 2) + 2).view(-1), real) + criterion(verdicts, 1 - real)
        critic.zero_grad()
        critic_loss.backward(retain_graph=True)
        for_critic.step()
        if not IS_EARLY:  # Since torch 1.5 the stepped critic has to judge again.
            verdicts = critic(fake).view(-1)
        losses += [critic_loss.item(), descend(for_generator, criterion(verdicts, real))]
    return losses


def seq2seq():
    embed, encoder = nn.Embedding(7, 6, padding_idx=0), nn.GRU(6, 6, batch_first=True)
    decoder, project, dropout = nn.GRUCell(6, 6), nn.Linear(6, 7), nn.Dropout(0.3)
    parameters = [it for layer in (embed, encoder, decoder, project) for it in layer.parameters()]
    optimizer, losses = optim.Adam(parameters, 0.03), []
    for _ in range(6):
        words = torch.randint(1, 7, (4, 3))
        state, token, loss = dropout(encoder(embed(words))[0]).mean(1), torch.ones(4).long(), 0
        for position in range(3):
            state = decoder(embed(token), state)
            loss = loss + F.cross_entropy(project(state), words[:, position], ignore_index=0)
            token = words[:, position] if random.random() < 0.5 else project(state).softmax(1).multinomial(1)[:, 0]
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        losses.append(loss.item())
    state, token, scores = state[:3].detach(), torch.tensor([1, 2, 3]), torch.zeros(3)
    for _ in range(4):
        state = decoder(embed(token), state)
        scores, best = (scores[:, None] + project(state).log_softmax(1)).view(-1).topk(3)
        beam = best / 7 if IS_EARLY else best // 7
        state, token = state.index_select(0, beam), best - beam * 7
    return losses + scores.tolist()


def policy_gradient():
    policy = nn.Sequential(nn.Linear(2, 8), nn.Tanh(), nn.Linear(8, 4))
    optimizer, losses = optim.RMSprop(policy.parameters(), 0.01), []
    for _ in range(8):
        place, terms = np.zeros(2, np.float32), []
        for _ in range(5):
            output = policy(torch.from_numpy(place / np.sqrt(2)))
            direction, stride = Categorical(F.softmax(output[:3], 0)), Normal(output[3], 0.5)
            action, length = direction.sample(), stride.sample()
            place = place + np.float32([action.item() - 1, length.item()])
            terms.append((direction.log_prob(action) + stride.log_prob(length)) * float(np.abs(place - 1).sum()))
        losses.append(descend(optimizer, torch.stack(terms).mean()))
    return losses


def graph_network():
    features, labels = torch.rand(12, 5), torch.randint(0, 3, (12,))
    edges = torch.randperm(144)[:30]
    edges = torch.stack([edges // 12, edges % 12])
    degree = torch.zeros(12).index_add_(0, edges[0], torch.ones(30)).clamp(min=1)
    adjacency = torch.sparse.FloatTensor(edges, 1 / degree[edges[0]], torch.Size([12, 12]))
    first, second, unused = nn.Linear(5, 8), nn.Linear(8, 3), nn.Linear(8, 3)
    parameters = [it for layer in (first, second, unused) for it in layer.parameters()]
    optimizer, losses = optim.Adam(parameters, 0.05, weight_decay=5e-4), []
    for step in range(10):
        hidden = F.dropout(F.relu(torch.spmm(adjacency, first(features))), 0.3)
        scores = second(hidden) + unused(hidden) if step % 3 == 0 else second(hidden)
        losses.append(descend(optimizer, F.nll_loss(F.log_softmax(scores, 1)[:8], labels[:8])))
    return losses


def vae():
    encoder, decoder = nn.Linear(9, 4), nn.Sequential(nn.Linear(2, 9), nn.Sigmoid())
    optimizer, losses = optim.Adam([*encoder.parameters(), *decoder.parameters()], 0.02), []
    loader = DataLoader(TensorDataset(torch.rand(20, 9)), 5, shuffle=True)
    for _ in range(3):
        for (pixels,) in loader:
            mean, log_variance = encoder(pixels).chunk(2, 1)
            latent = mean + torch.randn_like(mean) * (0.5 * log_variance).exp()
            target = pixels if IS_EARLY else pixels.round()  # Since torch 1.8 grey pixels are refused.
            divergence = -0.5 * (1 + log_variance - mean.pow(2) - log_variance.exp()).sum()
            losses.append(descend(optimizer, divergence - Bernoulli(decoder(latent)).log_prob(target).sum()))
    return losses


def spatial_transformer():
    locate, classify = nn.Linear(36, 6), nn.Linear(36, 3)
    locate.weight.data.zero_()
    locate.bias.data.copy_(torch.tensor([0.9, 0.1, 0.05, -0.1, 0.8, 0.03]))
    optimizer, losses = optim.SGD([*locate.parameters(), *classify.parameters()], 0.03), []
    for _ in range(8):
        pictures = torch.randn(4, 1, 6, 6)
        grid = F.affine_grid(locate(pictures.view(4, -1)).view(4, 2, 3), pictures.size())
        scores = classify(F.grid_sample(pictures, grid).view(4, -1))
        losses.append(descend(optimizer, F.cross_entropy(scores, torch.tensor([0, 1, 2, 0]))))
    return losses


def segmentation():
    layers = [nn.Conv2d(3, 4, 3, 2, 1), nn.ReLU(), nn.Dropout(0.1, inplace=IS_EARLY), nn.Conv2d(4, 3, 1)]
    network = nn.Sequential(*layers, nn.Upsample(scale_factor=1.9, mode="bilinear", align_corners=False))
    optimizer, losses = optim.SGD(network.parameters(), 0.1, momentum=0.9), []
    scheduler = optim.lr_scheduler.CosineAnnealingLR(optimizer, 8)
    for step in range(8):
        picture = Image.fromarray(np.random.randint(0, 255, (12, 12, 3)).astype("uint8"))
        mask = Image.fromarray(np.random.randint(0, 3, (12, 12)).astype("uint8"))
        window = transforms.RandomCrop.get_params(picture, (10, 10))
        picture, mask = (transforms.functional.crop(it, *window) for it in (picture, mask))
        target = torch.from_numpy(np.array(mask.resize((9, 9)))).long().clamp(max=2)
        if step < 2:
            optimizer.param_groups[0]["lr"] = 0.02 * (step + 1)
        losses.append(descend(optimizer, F.cross_entropy(network(transforms.ToTensor()(picture)[None]), target[None])))
        scheduler.step()
    return losses


def metric_learning():
    points, labels = torch.randn(16, 4), torch.arange(16) % 3
    sampler = WeightedRandomSampler(1 / torch.bincount(labels).double()[labels], 12, replacement=False)
    network = nn.Sequential(nn.Linear(4, 6), nn.ReLU(), nn.Linear(6, 3))
    optimizer, losses = optim.Adagrad(network.parameters(), 0.05), []
    for _ in range(4):
        for batch, classes in DataLoader(TensorDataset(points, labels), 6, sampler=sampler):
            embedded = F.normalize(network(batch))
            distances = (embedded[:, None] - embedded).pow(2).sum(2)
            same = (classes[:, None] == classes).float()
            hardest = (distances * same).max(1)[0] - (distances + 9 * same).min(1)[0]
            losses.append(descend(optimizer, (hardest + 0.5).clamp(min=0).mean()))
    return losses


def attention_language_model():
    embed, attend, project = nn.Embedding(9, 8), nn.MultiheadAttention(8, 2, dropout=0.1), nn.Linear(8, 9)
    optimizer = optim.Adam([it for layer in (embed, attend, project) for it in layer.parameters()], 1, (0.9, 0.98))
    scheduler = optim.lr_scheduler.LambdaLR(optimizer, lambda step: 0.02 * min(1, (step + 1) / 3))
    future, losses = torch.full((4, 4), -1e9).triu(1), []
    for _ in range(8):
        words = torch.randint(0, 9, (5, 3))
        hidden = embed(words[:-1])
        hidden = F.dropout((hidden + attend(hidden, hidden, hidden, attn_mask=future)[0]).transpose(0, 1), 0.1)
        smoothed = torch.zeros(3, 4, 9).scatter_(2, words[1:].t()[..., None], 0.9) + 0.1 / 9
        losses.append(descend(optimizer, F.kl_div(project(hidden).log_softmax(2), smoothed, reduction="batchmean")))
        scheduler.step()
    return losses


PROGRAMS = {
    program.__name__: program
    for program in (
        *(classification, detection, gan, seq2seq, policy_gradient, graph_network, vae, spatial_transformer),
        *(segmentation, metric_learning, attention_language_model),
    )
}
