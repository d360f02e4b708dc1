from compatshim.engine import settings
from compatshim.kit import dynamo

if not settings.SWITCHED_OFF:
    dynamo.prepare()
