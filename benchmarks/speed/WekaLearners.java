import java.io.File;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import weka.classifiers.Classifier;
import weka.core.Instances;
import weka.core.converters.CSVLoader;

/** Arguments: seconds, a CSV file, a class, its options. Prints the seconds of the fastest fit and prediction. */
public class WekaLearners {
    interface Task { void run() throws Exception; }

    static double sink;

    static void time(double seconds, Task task) throws Exception {
        // This thread's time leaves out the compiler's and the collector's, in Weka's favour.
        var clock = ManagementFactory.getThreadMXBean();
        double best = Double.MAX_VALUE, spent = 0;
        for (int runs = 0; runs < 2 || spent < seconds; runs++) {
            long start = clock.getCurrentThreadCpuTime();
            task.run();
            double took = (clock.getCurrentThreadCpuTime() - start) / 1e9;
            best = Math.min(best, took);
            spent += took;
        }
        System.out.println(best);
    }

    public static void main(String[] arguments) throws Exception {
        double seconds = Double.parseDouble(arguments[0]);
        var loader = new CSVLoader();
        loader.setSource(new File(arguments[1]));
        Instances rows = loader.getDataSet();
        rows.setClassIndex(rows.numAttributes() - 1);
        Classifier learner = Classifier.forName(arguments[2], Arrays.copyOfRange(arguments, 3, arguments.length));
        time(seconds, () -> learner.buildClassifier(rows));
        time(seconds, () -> {
            for (int row = 0; row < rows.numInstances(); row++) sink += learner.classifyInstance(rows.instance(row));
        });
    }
}
