#include "formats/lists/take.h"

#include "base/buffer.h"
#include "support.h"

#define TRC_HEAD                                                                                                       \
    "PathFileType\t4\t(X/Y/Z)\ttake 1.trc\nDataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\n"                       \
    "60.00\t120.00\t2\t2\tmm\nFrame#\tTime\tchin\t\t\tnose\t\t\n\t\tX1\tY1\tZ1\tX2\tY2\tZ2\n\n"

/* Each holds the same two frames of two markers, and the nose is missing from the second. */
static const struct {
    const char *text;
    bool has_names;
    double fps;
} SAME_TAKE[] = {
    {TRC_HEAD "1\t0.000\t1.5\t2\t3\t4\t5\t6\t\n2\t0.017\t7\t8\t-9\n", true, 60},
    {"PathFileType 4 (X/Y/Z) a.trc\nDataRate CameraRate\n60 60\nFrame# Time chin nose\nX1 Y1 Z1 X2 Y2 Z2\n"
     "1 0 1.5 2 3 4 5 6\n2 0.017 7 8 -9 NaN NaN NaN\n",
     true, 60},
    {"```csv\nt,x1,y1,z1,x2,y2,z2\ns,-,-,-,-,-,-\n0,1.5,2,3,4,5,6\n0.1,7,8,-9,,,\n```\n", false, 10},
    {"1.5,2,3,4,5,6\n7,8,-9,,,\n", false, 0},
    {"Take 1\n1 1,5 2 3 4 5 6\r2 7 8 -9 nan nan nan # lost\r", false, 0},
    {"0,0,1.5,2,3,4,5,6\n1,0.033,7,8,-9,,,\n", false, 30},
    {"frame,chin_x,chin_y,chin_z,nose_x,nose_y,nose_z,quality\n0,1.5,2,3,4,5,6,1\n1,7,8,-9,,,,1", true, 0},
    {"\xef\xbb\xbfsep=;\r\nSmile;;\r\n;;\r\nTime (ms);chin.Z;chin.Y;chin.X;nose:x;nose:y;nose:z\r\n0;3;2;1,5;4;5;6\r\n"
     "40;-9;8;7;;;\r\n;;;\r\n",
     true, 25},
    {"# chinX chinY chinZ noseX noseY noseZ\n1.5 2 3 4 5 6\n7 8 -9 nan nan nan\n", true, 0},
    {"x1,y1,z1,x2,y2,z2\n\"1,5\",2,3,4,5,6\n7,8,-9,,,\n", false, 0},
    {"Trajectories\n100\n,,chin,,,nose,,\nFrame,Sub Frame,X,Y,Z,X,Y,Z\n,,mm,mm,mm,mm,mm,mm\n1,0,1.5,2,3,4,5,6\n"
     "2,0,7,8,-9,,,\n",
     true, 100},
    {"Format Version,1.23,Export Frame Rate,120.0\n\n,Name,head,head,head,head,chin,chin,chin,nose,nose,nose\n"
     ",ID,1,1,1,1,2,2,2,3,3,3\n,,Rotation,Rotation,Rotation,Rotation,Position,Position,Position,Position,Position,"
     "Position\nFrame,Time (Seconds),X,Y,Z,W,X,Y,Z,X,Y,Z\n0,0,0,0,0,1,1.5,2,3,4,5,6\n1,0.008,0,0,0,1,7,8,-9,,,\n",
     true, 120},
    {"frame,name,x,y,z\n1,chin,1.5,2,3\n1,nose,4,5,6\n2,chin,7,8,-9\n", true, 0},
    {"Marker;Time;X;Y;Z\nchin;0,02;7;8;-9\nchin;0;1,5;2;3\nnose;0;4;5;6\nnose;0,02;;;\n", true, 50},
    {"1,chin,1.5,2,3\n1,nose,4,5,6\n2,chin,7,8,-9\n", true, 0},
};

TEST_EACH(reads_every_layout, FW_LENGTH(SAME_TAKE)) {
    fw_take take;
    EXPECT_OK(fw_read_take(ctx, arena, fw_bytes_of(SAME_TAKE[row].text), &take));
    EXPECT(take.frame_count == 2 && take.marker_count == 2);
    EXPECT(fw_equal(take.positions[0], fw_vec(1.5, 2, 3)) && fw_equal(take.positions[1], fw_vec(4, 5, 6)));
    EXPECT(fw_equal(take.positions[2], fw_vec(7, 8, -9)) && isnan(take.positions[3].x));
    EXPECT_NEAR(take.fps, SAME_TAKE[row].fps, 1e-9);
    EXPECT((take.names != NULL) == SAME_TAKE[row].has_names);
    EXPECT(!take.names || (strcmp(take.names[0], "chin") == 0 && strcmp(take.names[1], "nose") == 0));
}

static const struct {
    const char *text, *words;
} REFUSED[] = {
    {"", "no row"},
    {"frame,time,a_x,a_y\n1,0,2,3\n", "each of x, y and z"},
    {"time,x,y,z\nsoon,1,2,3\n", "line 2: column 1"},
    {TRC_HEAD, "no frame"},
    {"a_x,a_y,a_z,b_x,b_y\n1,2,3,4,5\n", "line 1: the marker of column 4"},
    {"a_x,a_y,a_z,a_x\n1,2,3,4\n", "two columns \"a_x\""},
    {"a_x,a_y,a_z\n1,2,3\n1,5,2,5,3,5\n", "line 3: there are 6 cells"},
    {"1,2,3,4,5,6\n1,2,3\n", "line 2: there are 3 cells"},
    {"1,2,3\r\n\r\n1,two,3\r\n", "line 3: column 2 holds \"two\""},
    {"1.5;2;3\n1,234;2;3\n", "thousands"},
    {"5,1,2,3\n4,1,2,3\n", "line 2: 4 columns are not triples"},
    {"frame,name,x,y,z\n1,a,1,2,3\n1,a,1,2,4\n", "line 3: \"a\" has a second position"},
    {"time,name,x,y,z\n0,a,1,2,3\n#DIV/0!,a,1,2,4\n", "line 3: column 1 holds \"#DIV/0!\""},
    {"x,y,z\n#REF!,2,3\n1,2,3\n", "line 2: column 1 holds \"#REF!\""},
    {"frame,x,y,z\n5,1,2,3\n6,1,2,3\n0,1,2,3\n", "line 4: the frame number goes back"},
    {"time,x,y,z\n1,1,2,3\n2,1,2,3\n0,1,2,3\n", "line 4: the time goes back"},
    {"frame,x,y,z\n0,1,2,3\nTotal,1,2,3\n", "line 3: column 1 holds \"Total\""},
    {"name,x,y,z\na,1,2,3\n", "needs a frame"},
};

TEST_EACH(names_the_cause, FW_LENGTH(REFUSED)) {
    fw_take take;
    EXPECT_ERROR(fw_read_take(ctx, arena, fw_bytes_of(REFUSED[row].text), &take), FW_ERROR_INVALID_FILE,
                 REFUSED[row].words);
}

TEST(refuses_a_sparse_table_that_would_fill_memory) {
    FW_SCOPED_BUFFER(text, ctx);
    fw_take take;
    for (int i = 0; i < 5000; i++)
        fw_buffer_printf(&text, "%d,m%d,0,0,0\n", i, i);
    EXPECT_ERROR(fw_read_take(ctx, arena, fw_buffer_bytes(&text), &take), FW_ERROR_LIMIT_EXCEEDED, "20000000");
}

TEST(finds_the_rate_although_some_times_are_missing) {
    fw_take take;
    EXPECT_OK(fw_read_take(ctx, arena, fw_bytes_of("time,x,y,z\n,0,0,0\n1,0,0,0\n,0,0,0\n1.5,0,0,0\n,0,0,0\n"), &take));
    EXPECT(take.frame_count == 5 && take.fps == 4);
}

/* x is the frame that a row belongs in. */
static const struct {
    const char *text;
    size_t frame_count, rows_kept;
    double fps;
} CLOCKS[] = {
    {"frame,x,y,z\n7,0,0,0\n8,1,0,0\n11,4,0,0\n", 5, 3, 0},
    {"time,x,y,z\n0,0,0,0\n0.017,1,0,0\n0.033,2,0,0\n0.083,5,0,0\n0.1,6,0,0\n", 7, 5, 60},
    {"time,x,y,z\n0,0,0,0\n0.01,1,0,0\n0.03,3,0,0\n0.04,4,0,0\n", 5, 4, 100},
    {"frame,time,x,y,z\n0,0,0,0,0\n1,0.04,1,0,0\n2,0.12,3,0,0\n3,0.16,4,0,0\n", 5, 4, 25},
    {"frame,time,x,y,z\n1,,0,0,0\n2,0.04,1,0,0\n4,0.12,3,0,0\n5,0.16,4,0,0\n", 5, 4, 25},
    {"frame,x,y,z\n0,0,0,0\n1,9,0,0\n1,1,0,0\n2,2,0,0\n", 3, 3, 0},
    {"time,x,y,z\n0,0,0,0\n0.04,1,0,0\n0.04,1,0,0\n0.08,2,0,0\n0.12,3,0,0\n", 4, 4, 25},
    {"timestamp,x,y,z\n1700000000000,0,0,0\n1700000000040,1,0,0\n1700000000120,3,0,0\n", 4, 3, 25},
    {"0.00,0,0,0\n0.04,1,0,0\n0.12,3,0,0\n", 4, 3, 25},
    {"timecode,x,y,z\n23:59:59:23,0,0,0\n23:59:59:24,1,0,0\n00:00:00:01,3,0,0\n", 4, 3, 25},
    {"timecode,x,y,z\n00:00:59;28,0,0,0\n00:00:59;29,1,0,0\n00:01:00;02,2,0,0\n", 3, 3, 30},
    {"time,x,y,z\n2030-01-02T10:00:59.9Z,0,0,0\n2030-01-02T10:01:00Z,1,0,0\n2030-01-02T10:01:00.2Z,3,0,0\n", 4, 3, 10},
    {"time,x,y,z\n0,0,0,0\n0,1,0,0\n0,2,0,0\n1,3,0,0\n1,4,0,0\n1,5,0,0\n", 6, 6, 3},
    {"frame,name,x,y,z\n4,a,3,0,0\n1,a,0,0,0\n2,a,1,0,0\n", 4, 3, 0},
    {"time,name,x,y,z\n0.3,a,3,0,0\n0,a,0,0,0\n0.1,a,1,0,0\n", 4, 3, 10},
    {"fps,120\nframe,time,x,y,z\n1,0,0,0,0\n2,0.01,1,0,0\n3,0.02,2,0,0\n4,0.02,3,0,0\n7,0.05,6,0,0\n", 7, 5, 120},
};

TEST_EACH(keeps_the_clock, FW_LENGTH(CLOCKS)) {
    fw_take take;
    size_t kept = 0;
    EXPECT_OK(fw_read_take(ctx, arena, fw_bytes_of(CLOCKS[row].text), &take));
    EXPECT(take.frame_count == CLOCKS[row].frame_count);
    EXPECT_NEAR(take.fps, CLOCKS[row].fps, 1e-9);
    for (size_t f = 0; f < take.frame_count; f++) {
        EXPECT(isnan(take.positions[f].x) || take.positions[f].x == (double)f);
        kept += !isnan(take.positions[f].x);
    }
    EXPECT(kept == CLOCKS[row].rows_kept);
}

TEST(keeps_the_clock_of_a_long_take_with_jitter_and_many_gaps) {
    FW_SCOPED_BUFFER(text, ctx);
    fw_take take;
    fw_buffer_puts(&text, "time,x,y,z\n");
    for (int f = 0; f <= 3000; f++)
        if (f % 7 != 3 && (f < 1000 || f > 1100))
            fw_buffer_printf(&text, "%.3f,%d,0,0\n", (f + 0.2 * sin(f * f)) / 60, f);
    EXPECT_OK(fw_read_take(ctx, arena, fw_buffer_bytes(&text), &take));
    EXPECT(take.frame_count == 3001 && take.fps == 60);
    for (size_t f = 0; f < take.frame_count; f++)
        EXPECT(take.positions[f].x == (double)f || f % 7 == 3 || (f >= 1000 && f <= 1100));
}

TEST(refuses_a_leap_that_would_fill_memory) {
    fw_take take;
    EXPECT_ERROR(fw_read_take(ctx, arena, fw_bytes_of("frame,x,y,z\n0,1,2,3\n1e20,1,2,3\n"), &take),
                 FW_ERROR_LIMIT_EXCEEDED, "skips");
}

TEST(a_row_that_starts_with_a_spreadsheets_gap_is_a_frame) {
    fw_take take;
    EXPECT_OK(fw_read_take(ctx, arena, fw_bytes_of("#N/A,#N/A,#N/A\n1,2,3\n#N/A,#N/A,#N/A\n#Note\n4,5,6\n"), &take));
    EXPECT(take.frame_count == 4 && isnan(take.positions[0].x) && isnan(take.positions[2].x));
    EXPECT(fw_equal(take.positions[3], fw_vec(4, 5, 6)));
}

TEST(an_accent_spelt_in_two_ways_is_one_marker) {
    fw_take take;
    EXPECT_OK(fw_read_take(ctx, arena, fw_bytes_of("1,le\u0300vre,1,2,3\n2,l\u00e8vre,4,5,6\n"), &take));
    EXPECT(take.frame_count == 2 && take.marker_count == 1 && strcmp(take.names[0], "l\u00e8vre") == 0);
}
