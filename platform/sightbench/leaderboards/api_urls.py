from django.urls import path

from sightbench.leaderboards.api import boards, files, runs, snapshots

urlpatterns = [
    path("search/", boards.search_site, name="api-search"),
    path("boards/<str:name>/leaderboard/", boards.leaderboard, name="api-leaderboard"),
    path("boards/<str:name>/frontier/", boards.frontier, name="api-frontier"),
    path("boards/<str:name>/slices/", boards.slices, name="api-board-slices"),
    path("boards/<str:name>/side-by-side/", boards.side_by_side, name="api-side-by-side"),
    path("boards/<str:name>/doubts/", boards.doubts, name="api-doubts"),
    path("boards/<str:name>/reported/", boards.reported, name="api-reported"),
    path("boards/<str:name>/leaderboard/export/", files.export, name="api-leaderboard-export"),
    path("boards/<str:name>/leaderboard/time.svg", files.time_plot, name="api-time-plot"),
    path("boards/<str:name>/leaderboard/ranks.svg", files.ranks_plot, name="api-ranks-plot"),
    path("boards/<str:name>/snapshots/", snapshots.of_board, name="api-snapshots"),
    path("snapshots/<slug:key>/", snapshots.snapshot, name="api-snapshot"),
    path("snapshots/<slug:key>/export/", files.snapshot_export, name="api-snapshot-export"),
    path("snapshots/<slug:key>/time.svg", files.snapshot_time_plot, name="api-snapshot-time-plot"),
    path(
        "snapshots/<slug:key>/ranks.svg", files.snapshot_ranks_plot, name="api-snapshot-ranks-plot"
    ),
    path("runs/<int:number>/slices/", runs.slices, name="api-run-slices"),
    path("runs/<int:number>/classes/", runs.classes, name="api-run-classes"),
    path("runs/<int:number>/confusions/", runs.confusions, name="api-run-confusions"),
    path("runs/<int:number>/images/", runs.images, name="api-run-images"),
    path("compare/", runs.comparison, name="api-compare"),
    path("compare/export/", files.comparison_export, name="api-compare-export"),
]
