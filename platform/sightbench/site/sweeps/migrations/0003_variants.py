from typing import Any

from django.db import migrations, models


def record_variants(apps: Any, schema_editor: Any) -> None:
    cells = apps.get_model("sweeps", "Cell").objects.order_by("pk")
    bases: dict[int, int] = {}
    for swept, board in cells.values_list("sweep__edition__board", "run__edition__board"):
        if board != swept:
            bases.setdefault(board, bases.get(swept, swept))
    Variant = apps.get_model("sweeps", "Variant")
    Variant.objects.bulk_create(Variant(board_id=own, base_id=base) for own, base in bases.items())


class Migration(migrations.Migration):
    dependencies = [("sweeps", "0002_sweep_published")]

    operations = [
        migrations.CreateModel(
            "Variant",
            [
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("board", models.OneToOneField("boards.board", models.CASCADE, related_name="variant")),
                ("base", models.ForeignKey("boards.board", models.CASCADE, related_name="variants")),
            ],
        ),
        migrations.RunPython(record_variants, migrations.RunPython.noop),
    ]
