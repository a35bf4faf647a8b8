"""Make the bucket and Dagster's tables before the services that would race to."""

import dagster as dg
from botocore.exceptions import BotoCoreError, ClientError
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from hg_platform.settings.loading import load_settings
from hg_platform.storage.s3 import s3_client, split_address


# SeaweedFS answers some seconds before it can write.
@retry(
    retry=retry_if_exception_type((BotoCoreError, ClientError)),
    stop=stop_after_delay(120),
    wait=wait_fixed(2),
    reraise=True,
)
def prepare_bucket(bucket: str) -> None:
    client = s3_client()
    try:
        client.put_object(Bucket=bucket, Key="ready", Body=b"ready")
    except client.exceptions.NoSuchBucket:
        client.create_bucket(Bucket=bucket)
        raise
    client.delete_object(Bucket=bucket, Key="ready")


if __name__ == "__main__":
    prepare_bucket(split_address(str(load_settings().store))[0])
    with dg.DagsterInstance.get() as instance:
        instance.upgrade()
